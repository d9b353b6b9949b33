restage_module(model base)
