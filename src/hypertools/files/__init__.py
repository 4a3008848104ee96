"""Single files, local or on S3: written whole or not at all, and never over an input."""
