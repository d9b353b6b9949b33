// Searches fault schedules for one that breaks a rule.
#pragma once
