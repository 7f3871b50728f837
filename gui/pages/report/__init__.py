"""The Report page: what goes into the paper?"""
