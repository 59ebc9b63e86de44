"""clusterlab: cluster analysis in which every fitted model can show its working.

>>> import clusterlab as cl
>>> model = cl.Agglomerative(n_clusters=2, linkage="single").fit(cl.datasets.five_provinces())
>>> model.steps_[0].pair
('G3', 'G4')
"""

import lazy_loader

# `__init__.pyi` lists the public names. Each is imported when it is first used, which keeps start-up quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
