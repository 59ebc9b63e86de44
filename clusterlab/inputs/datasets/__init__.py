"""The course's data, one module to a topic. Users reach it through `clusterlab.datasets`."""
