"""What a capable user would write in place of hypertools. Nothing here imports it."""
