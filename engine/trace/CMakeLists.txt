restage_module(trace base)
