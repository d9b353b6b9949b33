restage_module(plan data trace)
