restage_module(inject trace)
