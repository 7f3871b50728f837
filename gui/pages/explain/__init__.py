"""The Explain page: what does each predictor do?"""
