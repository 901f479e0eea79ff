/* The timer on Linux. It runs on processor time, so it never cuts a sleep short. SAMPLING_PERIOD is in nanoseconds. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unwind.h>

static timer_t timer;
static pthread_t vm_thread;
static struct sigaction usual_segv, usual_bus;

static _Unwind_Reason_Code
add_address(struct _Unwind_Context *frame, void *unused)
{
  int was_interrupted = 0;
  uintptr_t address = _Unwind_GetIPInfo(frame, &was_interrupted);

  (void)unused;
  /* The frames before the interrupted one are the sampler's. A return address lies past its call. */
  if (was_interrupted || sampler.address_count > 0)
    sampler.addresses[sampler.address_count++] = address - !was_interrupted;
  return sampler.address_count < MOST_ADDRESSES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void
find_addresses(void *interrupted)
{
  (void)interrupted;
  _Unwind_Backtrace(add_address, NULL);
}

static void
on_timer(int number, siginfo_t *info, void *interrupted)
{
  int saved_errno = errno;

  (void)number;
  if (pthread_equal(pthread_self(), vm_thread)) take_sample(interrupted, 1 + (uintptr_t)info->si_overrun);
  errno = saved_errno;
}

/* A fault that is the program's own ends it as it would have. */
static void
on_fault(int number, siginfo_t *info, void *interrupted)
{
  mrb_bool was_sent = info->si_code <= 0;

  (void)interrupted;
  if (sampler.is_sampling && !was_sent) longjmp(sampler.on_fault, 1);
  sigaction(number, number == SIGSEGV ? &usual_segv : &usual_bus, NULL);
  if (was_sent) raise(number);
}

static void
handle(int number, void (*handler)(int, siginfo_t *, void *), int flags, struct sigaction *usual)
{
  struct sigaction action;

  memset(&action, 0, sizeof action);
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | flags;
  sigaction(number, &action, usual);
}

static void
set_period(long nanoseconds)
{
  struct itimerspec periods = {{0, nanoseconds}, {0, nanoseconds}};

  timer_settime(timer, 0, &periods, NULL);
}

static void
start_timer(void)
{
  struct sigevent event;

  find_addresses(NULL); /* the unwinder sets itself up at its first call, which must not be in a handler */
  vm_thread = pthread_self();
  handle(SIGSEGV, on_fault, SA_NODEFER, &usual_segv);
  handle(SIGBUS, on_fault, SA_NODEFER, &usual_bus);
  handle(SIGPROF, on_timer, SA_RESTART, NULL);
  memset(&event, 0, sizeof event);
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGPROF;
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0) set_period(SAMPLING_PERIOD);
}

static void
stop_timer(void)
{
  set_period(0);
}
