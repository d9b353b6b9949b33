// Reads a Spark event log into a trace.
#pragma once
