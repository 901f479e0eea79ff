/* What the start-up code asks of a board's driver, and what it offers to a program. */
#ifndef MRBAOT_BOARD_H
#define MRBAOT_BOARD_H

#include <stddef.h>
#include <stdint.h>

/* The driver defines these. */
void board_start(void); /* clocks and console; static data is ready */
void board_stop(int status) __attribute__((noreturn));
char **board_settings(void);           /* the environment, NULL, the arguments, NULL */
int board_append_to(const char *path); /* a file descriptor, or -1 */
void board_write(int fd, const char *data, size_t size);
int board_read(char *data, size_t size); /* from the console; 0 at its end */
uint64_t board_microseconds(void);       /* since reset */
extern const uint32_t board_systicks_per_millisecond;

/* These bracket a wait, or a part of one, in which the program has nothing to do. A driver need not define them. */
void board_fall_asleep(void);
void board_wake_up(int is_wait_over);

/* One whole wait, by the clock. */
void board_wait(uint64_t microseconds);

/* Only the emulator defines these. Its clock counts instructions, and runs on while the program sleeps. */
uint64_t board_instructions(void);
uint64_t board_instructions_asleep(void);
uint32_t board_waits(void);

/* A program that has a time limit defines these. */
void board_start_time_limit(void) __attribute__((weak));
void board_check_time_limit(void) __attribute__((weak));
void board_on_alarm(void) __attribute__((weak));

/* Does what follows the script, wherever that has got to, and exits. */
void board_end_script(void) __attribute__((noreturn));

/* Puts a variable in RAM that only the emulator has, so that measuring takes none of the board's. */
#define BOARD_SPARE_RAM __attribute__((section(".spare")))

#define BOARD_REGISTER(address) (*(volatile uint32_t *)(address))

#endif
