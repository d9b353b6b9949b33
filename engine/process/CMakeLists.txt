restage_module(process base)
