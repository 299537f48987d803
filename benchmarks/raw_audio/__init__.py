"""Training from recordings alone, checked on conversations whose truth is known."""
