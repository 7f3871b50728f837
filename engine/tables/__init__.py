"""Files and typed text become a cohort."""
