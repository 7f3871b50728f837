"""The Check page: can this model be trusted?"""
