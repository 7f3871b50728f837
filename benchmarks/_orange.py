"""Run by Orange's own Python: prints the seconds its Polynomial Classification takes to go from degree 4 to 5."""

import sys
import time
from statistics import median

from AnyQt.QtWidgets import QApplication
from Orange.data import Domain, Table
from orangecontrib.educational.widgets.owpolynomialclassification import OWPolynomialClassification

application = QApplication([])
table = Table(sys.argv[1])
widget = OWPolynomialClassification()
widget.resize(1000, 700)
widget.show()
widget.set_data(table.transform(Domain(table.domain.attributes[:2], table.domain["y"])))
widget.handleNewSignals()


def change(degree):
    start = time.perf_counter()
    widget.controls.degree.setValue(degree)
    application.processEvents()
    widget.repaint()
    assert widget.degree == degree and widget.probabilities_grid is not None and widget.contours_enabled
    return time.perf_counter() - start


print(median((change(4), change(5))[1] for _round in range(5)))
