"""The window's pages. Each answers one question."""

from engine.i18n import N_

PAGE_TITLES = {
    "data": N_("Data"),
    "train": N_("Train"),
    "check": N_("Check"),
    "explain": N_("Explain"),
    "patients": N_("Patients"),
    "report": N_("Report"),
}
