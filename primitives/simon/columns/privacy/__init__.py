"""Personal data: finding it inside free text, and removing it from what users share."""
