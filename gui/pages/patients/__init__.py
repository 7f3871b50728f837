"""The Patients page: what is this patient's risk?"""
