"""From labelled pages to rules."""
