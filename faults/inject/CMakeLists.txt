restage_module(inject trace task)
