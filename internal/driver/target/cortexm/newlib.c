/* The system calls of newlib, for a machine with a console and a clock. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#include "board.h"

extern char board_bss_end[], board_stack_limit[];

static int
fail(int cause)
{
  errno = cause;
  return -1;
}

void *
_sbrk(ptrdiff_t size)
{
  static char *top = board_bss_end;

  if (size > board_stack_limit - top) return (void *)fail(ENOMEM);
  top += size;
  return top - size;
}

int
_open(const char *path, int flags)
{
  int fd = flags & O_APPEND ? board_append_to(path) : -1;

  return fd < 0 ? fail(ENOSYS) : fd;
}

int
_write(int fd, const char *data, size_t size)
{
  board_write(fd, data, size);
  return (int)size;
}

int
_fstat(int fd, struct stat *status)
{
  (void)fd;
  *status = (struct stat){.st_mode = S_IFCHR};
  return 0;
}

/* A board has no calendar, so its time starts at reset. */
int
_gettimeofday(struct timeval *now, void *zone)
{
  uint64_t microseconds = board_microseconds();

  (void)zone;
  now->tv_sec = (time_t)(microseconds / 1000000);
  now->tv_usec = (suseconds_t)(microseconds % 1000000);
  return 0;
}

clock_t
_times(struct tms *used)
{
  *used = (struct tms){.tms_utime = (clock_t)(board_microseconds() / (1000000 / CLOCKS_PER_SEC))};
  return used->tms_utime;
}

/* For mruby-sleep. A gem's port may have its own. */
__attribute__((weak)) int
usleep(useconds_t microseconds)
{
  board_wait(microseconds);
  return 0;
}

__attribute__((weak)) unsigned
sleep(unsigned seconds)
{
  board_wait(seconds * 1000000ull);
  return 0;
}

int
_read(int fd, char *data, size_t size)
{
  return fd == 0 ? board_read(data, size) : fail(EBADF);
}
int
_close(int fd)
{
  (void)fd;
  return 0;
}
int
_isatty(int fd)
{
  return fd <= 2;
}
int
_lseek(int fd, int offset, int whence)
{
  (void)fd, (void)offset, (void)whence;
  return fail(ESPIPE);
}
int
_unlink(const char *path)
{
  (void)path;
  return fail(ENOSYS);
}
int
_getpid(void)
{
  return 1;
}
int
_kill(int pid, int signal)
{
  (void)pid;
  board_stop(128 + signal);
}
void
_exit(int status)
{
  board_stop(status);
}
void
_fini(void)
{
}
