#include "client/status.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "net/control.h"
#include "net/local.h"
#include "util/buffer.h"

#define SILENCE_MEMORY (2 * NS_PER_S)

/* One stays open until it is answered, which is how a daemon that was stopped is seen to go on. */
struct open_question {
    uint64_t job; /* the hash of its id */
    int socket;
    int64_t asked;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct buffer questions;
static uint64_t last_silent;
static int64_t last_silence;

/* NULL, with errno, if there is nobody to ask. */
static struct open_question *find_or_ask(const char *id)
{
    struct open_question *rows = (struct open_question *)questions.data;
    size_t count = questions.size / sizeof *rows;
    uint64_t job = hash_text(0, id);
    for (size_t i = 0; i < count; i++) {
        if (rows[i].job == job)
            return &rows[i];
    }
    char name[64];
    control_status_name(name, id);
    struct open_question question = {job, local_connect(name), clock_ns()};
    if (question.socket < 0)
        return NULL;
    buffer_add(&questions, &question, sizeof question);
    if (!questions.failed)
        return (struct open_question *)questions.data + count;
    close(question.socket);
    return NULL;
}

void status_ask(const char *id)
{
    pthread_mutex_lock(&lock);
    find_or_ask(id);
    pthread_mutex_unlock(&lock);
}

static enum daemon_status await_answer(const char *id)
{
    struct open_question *question = find_or_ask(id);
    if (!question)
        return errno == EAGAIN ? DAEMON_SILENT : DAEMON_UNKNOWN; /* EAGAIN: its queue is full */
    int64_t deadline = question->asked + SILENCE_TIMEOUT;
    if (local_wait(question->socket, POLLIN, deadline) < 0) {
        last_silence = GREATER(last_silence, deadline);
        return DAEMON_SILENT;
    }
    char answer = 0;
    recv(question->socket, &answer, 1, 0);
    close(question->socket);
    questions.size -= sizeof *question;
    memmove(question, questions.data + questions.size, sizeof *question);
    return answer == STATUS_RUNNING ? DAEMON_RUNNING
           : answer == STATUS_ENDED ? DAEMON_ENDED
                                    : DAEMON_UNKNOWN;
}

enum daemon_status status_of_daemon(const char *id)
{
    pthread_mutex_lock(&lock);
    enum daemon_status status = await_answer(id);
    pthread_mutex_unlock(&lock);
    return status;
}

void status_note_silence(const char *id)
{
    pthread_mutex_lock(&lock);
    last_silent = hash_text(0, id);
    last_silence = clock_ns();
    pthread_mutex_unlock(&lock);
}

bool status_may_wait_for(const char *id)
{
    pthread_mutex_lock(&lock);
    bool may = !last_silence || clock_ns() - last_silence > SILENCE_MEMORY ||
               last_silent == hash_text(0, id);
    pthread_mutex_unlock(&lock);
    return may;
}
