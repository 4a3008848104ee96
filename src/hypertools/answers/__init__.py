"""A person's answers on the site being scored: which pages follow one, and what to ask next."""
