"""Small widgets that know nothing of the session. All of them show text as text."""
