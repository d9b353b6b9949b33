// Headers and openings that the oracle's tests share. Every stage has two partitions unless it says
// otherwise.
#pragma once

#define POLICY(members) ",'policy':{" members "}"

// Each told event is followed by its whole answer. With 0 cores, no rule counts them.
#define SEAT(cores) ",'source':'seat','cluster':{'executors':3,'cores':" #cores ",'placement':'any'}"

// a -> r
#define PAIR_WITH(a, r) \
    "'stages':[{'name':'a','partitions':2" a "},{'name':'r','partitions':2,'parents':['a']" r "}]"
#define PAIR PAIR_WITH("", "")
#define SAVE PAIR_WITH("", ",'commits':true")
#define RANDOM PAIR_WITH(",'indeterminate':true", "")
#define UNDECLARED PAIR_WITH(",'indeterminate':true,'declared_indeterminate':false", "")

// a -> b -> r, and a -> s
#define CHAIN_WITH(a) \
    "'stages':[{'name':'a','partitions':2" a "},{'name':'b','partitions':2,'parents':['a']}," \
    "{'name':'r','partitions':2,'parents':['b']},{'name':'s','partitions':2,'parents':['a']}]"
#define CHAIN CHAIN_WITH("")

// The jobs r and s both compute c from the shuffle a; k stores c, if c names it as its checkpoint.
#define KEPT(a, c) \
    "'datasets':[{'name':'a','partitions':2" a "}," \
    "{'name':'c','partitions':2,'dependencies':[{'kind':'shuffle','parent':'a','stage':'a'}]," c "}]," \
    "'stages':[{'name':'a','dataset':'a'},{'name':'r','dataset':'c'},{'name':'s','dataset':'c'}," \
    "{'name':'k','dataset':'c','kind':'checkpoint'}]"
#define CACHED KEPT("", "'cached':true")
#define CHECKPOINTED KEPT("", "'checkpoint_stage':'k'")

#define MAPS "job_submitted r; do a0; do a1 @1;"
#define A0_LOST "output_destroyed <a0 :deleted; launch r0 @2; fetch_failed r0 <a0; unregister a0;"
// r1 is done, then a0 is lost and made again.
#define REPAIRED MAPS "do r1 @1;" A0_LOST "do a0.1;"
#define FILLED MAPS "do r0 [c0]; do r1 @2 [c1]; job_succeeded r; job_submitted s;"
#define STORED \
    MAPS "do r0; do r1; job_succeeded r; job_submitted k; do k0; do k1; job_succeeded k; job_submitted s;"
#define KILL(executor) \
    "executor_died @" #executor " +files_lost; executor_lost @" #executor " +replaced +files_lost;"
