restage_module(plan data trace)
restage_vectorise(plan)
