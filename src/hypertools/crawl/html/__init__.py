"""From the HTML of pages to their text and links."""
