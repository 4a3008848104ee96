"""What a name in a rules file means: views, fields, places and traits."""
