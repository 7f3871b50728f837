"""Runs in a bundle before main.py."""

import os
import sys
from types import ModuleType

# The loader has read this already. Left set, it would hand our libraries to the browser or Word that we start.
os.environ.pop("LD_LIBRARY_PATH", None)
if "LD_LIBRARY_PATH_ORIG" in os.environ:
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")

# Empty stand-ins for 13 MB that is imported but never used: pyqtgraph draws without OpenGL here, and scipy.optimize
# wants scipy.spatial only for `shgo`.
for name in ("PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets", "scipy.spatial"):
    sys.modules[name] = ModuleType(name)
sys.modules["PySide6.QtOpenGLWidgets"].QOpenGLWidget = type("QOpenGLWidget", (), {})
