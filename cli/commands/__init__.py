"""One module per command. Each has `declare`, which adds its arguments, and `run`, which returns an `Output`."""

from engine.i18n import N_

SUMMARIES = {
    "train": N_("fit a model"),
    "predict": N_("score one patient, or a whole file"),
    "validate": N_("fit a model and estimate how it will do on new patients"),
    "evaluate": N_("test a saved model on other patients; never refits"),
    "compare": N_("test whether two saved models differ in AUC on the same patients"),
    "adjust": N_("save a copy of a model for a stated prevalence"),
    "enter": N_("save a published equation or table of coefficients as a model"),
    "points": N_("turn a model into a card of whole points"),
    "summary": N_("describe the patients by outcome"),
    "markers": N_("compare single markers with the model"),
    "report": N_("write a report, its tables and figures, or an R script"),
    "calculator": N_("write a model as an offline web page"),
}
