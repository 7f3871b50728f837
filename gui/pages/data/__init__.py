"""The Data page: what is in the table, and how is it prepared?"""
