"""The modelling procedure and its steps. Everything that is learnt from patients is learnt here."""
