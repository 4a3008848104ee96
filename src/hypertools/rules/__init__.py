"""What a rule can say, the rules file, and how rules are applied to pages."""
