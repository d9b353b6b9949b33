#pragma once

// Where failed runs are kept unless the user names a place. It holds copies of their scenarios, so a search
// for scenarios passes over it.
#define FAILURES_FOLDER "restage-failures"
