#include "faults/explore/crew.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    Crew *crew;
    pthread_t thread;
    Arena *scratch;
} Member;

struct Crew {
    Member *members;
    int32_t size;
    pthread_barrier_t barrier; // passed once before and once after each round
    CrewWork work;             // NULL: go home
    void *context;
    int64_t count;
    atomic_int_fast64_t next;
};

static void take_items(Member *member) {
    Crew *crew = member->crew;
    for (int64_t item = atomic_fetch_add(&crew->next, 1); item < crew->count;
         item = atomic_fetch_add(&crew->next, 1)) {
        arena_reset(member->scratch);
        if (!crew->work(crew->context, (int32_t)(member - crew->members), item, member->scratch)) {
            atomic_store(&crew->next, crew->count);
        }
    }
}

static void meet(Crew *crew) {
    if (crew->size > 1) {
        pthread_barrier_wait(&crew->barrier);
    }
}

static void *serve(void *argument) {
    Member *member = argument;
    for (meet(member->crew); member->crew->work; meet(member->crew)) {
        take_items(member);
        meet(member->crew);
    }
    return NULL;
}

Crew *crew_new(int32_t threads) {
    Crew *crew = g_new0(Crew, 1);
    crew->members = g_new0(Member, threads);
    crew->size = threads;
    pthread_barrier_init(&crew->barrier, NULL, (unsigned)threads);
    for (int32_t i = 0; i < threads; i++) {
        Member *member = &crew->members[i];
        *member = (Member){.crew = crew, .scratch = arena_new()};
        const int failure = i > 0 ? pthread_create(&member->thread, NULL, serve, member) : 0;
        if (failure) {
            g_error("cannot start a thread: %s", g_strerror(failure));
        }
    }
    return crew;
}

void crew_free(Crew *crew) {
    crew->work = NULL;
    meet(crew);
    for (int32_t i = 0; i < crew->size; i++) {
        if (i > 0) {
            pthread_join(crew->members[i].thread, NULL);
        }
        arena_free(crew->members[i].scratch);
    }
    pthread_barrier_destroy(&crew->barrier);
    g_free(crew->members);
    g_free(crew);
}

int32_t crew_size(const Crew *crew) {
    return crew->size;
}

void crew_share(Crew *crew, int64_t count, CrewWork work, void *context) {
    crew->work = work;
    crew->context = context;
    crew->count = count;
    atomic_store(&crew->next, 0);
    meet(crew);
    take_items(&crew->members[0]);
    meet(crew);
}
