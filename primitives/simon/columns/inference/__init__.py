"""The stages from profiles to an annotation."""
