"""Runs in a bundle before main.py."""

import os
import sys
from types import ModuleType

# The loader has read this already. Left set, it would hand our libraries to the browser or Word that we start.
os.environ.pop("LD_LIBRARY_PATH", None)
if "LD_LIBRARY_PATH_ORIG" in os.environ:
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")

# pyqtgraph imports Qt's OpenGL modules, 10 MB, even when it draws without them, as it always does here.
for name in ("PySide6.QtOpenGL", "PySide6.QtOpenGLWidgets"):
    sys.modules[name] = ModuleType(name)
sys.modules["PySide6.QtOpenGLWidgets"].QOpenGLWidget = type("QOpenGLWidget", (), {})
