"""The Train page: what is fitted, and how did training go?"""
