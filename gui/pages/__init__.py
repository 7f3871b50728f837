"""The pages of the window. They talk to the session, never to each other."""
