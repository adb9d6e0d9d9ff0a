// DuckDB's library for Windows takes std::condition_variable for a pthread_cond_t, and the cross compiler's C++ library
// takes it for something else. A query that runs on several threads then crashes now and then. So `make windows` links
// in these members of the class, under their C++ names, as a compiler with POSIX threads has them.
#include <pthread.h>

void _ZNSt18condition_variableC1Ev(pthread_cond_t *condition) { *condition = PTHREAD_COND_INITIALIZER; }

void _ZNSt18condition_variableD1Ev(pthread_cond_t *condition) { pthread_cond_destroy(condition); }

void _ZNSt18condition_variable10notify_oneEv(pthread_cond_t *condition) { pthread_cond_signal(condition); }

void _ZNSt18condition_variable10notify_allEv(pthread_cond_t *condition) { pthread_cond_broadcast(condition); }

// A std::unique_lock starts with the address of its mutex.
void _ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE(pthread_cond_t *condition, pthread_mutex_t **lock) {
	pthread_cond_wait(condition, *lock);
}
