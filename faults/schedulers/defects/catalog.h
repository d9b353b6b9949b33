// The defects by family, a file each. Each list ends with an entry that has no name.
#pragma once

#include "faults/schedulers/defects/defect.h"

#define SPARK_PULL(number) "https://github.com/apache/spark/pull/" #number
#define CELEBORN_PULL(number) "https://github.com/apache/celeborn/pull/" #number

extern const Defect REPAIR_DEFECTS[];
extern const Defect STAGE_ATTEMPT_DEFECTS[];
extern const Defect EXECUTOR_LOSS_DEFECTS[];
extern const Defect SPECULATION_DEFECTS[];
extern const Defect ROLLBACK_DEFECTS[];
extern const Defect COMMIT_DEFECTS[];
extern const Defect CLUSTER_DEFECTS[];
