restage_module(external scheduler)
