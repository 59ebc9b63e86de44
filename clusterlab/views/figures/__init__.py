"""Figures, one module to a topic. Users reach them through `clusterlab.plot`."""
