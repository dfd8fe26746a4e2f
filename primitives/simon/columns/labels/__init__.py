"""What each label means, declared once."""
