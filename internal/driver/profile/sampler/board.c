/* The timer on the emulated board: the second one of QEMU's mps2-an505. SAMPLING_PERIOD is in instructions.
   All that the sampler needs lies in spare RAM, so the program has as much memory and stack as without it. */

#define SAMPLING_TIMER_CONTROL BOARD_REGISTER(0x50001000)
#define SAMPLING_TIMER_VALUE BOARD_REGISTER(0x50001004)
#define SAMPLING_TIMER_RELOAD BOARD_REGISTER(0x50001008)
#define SAMPLING_TIMER_CLEAR BOARD_REGISTER(0x5000100c)
#define NVIC_ENABLE BOARD_REGISTER(0xe000e100)
#define VTOR BOARD_REGISTER(0xe000ed08)

enum { TIMER_RUNS_AND_INTERRUPTS = 9, TIMER_INTERRUPT = 4, TICKS_PER_100_INSTRUCTIONS = 256 };
enum { HARD_FAULT = 3, SYSTEM_VECTORS = 16, VECTORS = 256 };

/* What the processor pushes when it is interrupted. */
typedef struct {
  uintptr_t scratch[5], lr, pc, status;
} interrupted_state;

extern const char board_flash_start[], board_data_load[];
extern const uintptr_t board_stack_top[];

static uintptr_t vectors[VECTORS] __attribute__((aligned(VECTORS * 4))) BOARD_SPARE_RAM;
static uintptr_t usual_fault BOARD_SPARE_RAM;
static uint32_t noise BOARD_SPARE_RAM;
__attribute__((used)) static uint64_t sampler_stack[512] BOARD_SPARE_RAM;

/* An image has no unwind tables. So this gives the pc and all that looks like a return address, and thumb.go sifts
 * them. */
static void
find_addresses(void *interrupted)
{
  enum { WORDS_SEARCHED = 256 };
  const interrupted_state *state = (const interrupted_state *)interrupted;
  const uintptr_t *word = (const uintptr_t *)(state + 1);
  const uintptr_t *end = board_stack_top - word > WORDS_SEARCHED ? word + WORDS_SEARCHED : board_stack_top;
  uintptr_t flash_size = (uintptr_t)(board_data_load - board_flash_start);

  sampler.addresses[sampler.address_count++] = state->pc;
  sampler.addresses[sampler.address_count++] = state->lr;
  for (; word < end; word++) {
    if (*word - (uintptr_t)board_flash_start >= flash_size || !(*word & 1)) continue;
    sampler.addresses[sampler.address_count++] = *word;
    if (sampler.address_count == MOST_ADDRESSES) return;
  }
}

/* A main loop wakes by the same clock, so a fixed period could find it at one place every time. Each is from a half to
   one and a half of the mean, and the same on every run. */
static uint32_t
next_period(void)
{
  enum { MEAN_TICKS = SAMPLING_PERIOD * TICKS_PER_100_INSTRUCTIONS / 100 };
  noise = noise * 1664525u + 1013904223u;
  return MEAN_TICKS / 2 + (uint32_t)((uint64_t)noise * MEAN_TICKS >> 32);
}

__attribute__((used)) static void
sample_interrupted(interrupted_state *state)
{
  enum { WAIT_FOR_INTERRUPT = 0xbf30 };

  SAMPLING_TIMER_CLEAR = 1;
  SAMPLING_TIMER_RELOAD = next_period();
  if (((const uint16_t *)state->pc)[-1] != WAIT_FOR_INTERRUPT) take_sample(state, 1);
  if (board_on_alarm) board_on_alarm(); /* a time limit needs this timer too */
}

__attribute__((naked)) static void
on_timer(void)
{
  __asm__("mov r0, sp; movw r1, #:lower16:sampler_stack + 4096; movt r1, #:upper16:sampler_stack + 4096; mov sp, r1;"
          "push {r0, lr}; bl sample_interrupted; pop {r0, lr}; mov sp, r0; bx lr");
}

static void
abandon_sample(void)
{
  longjmp(sampler.on_fault, 1);
}

/* Gives where on_fault goes on: to the usual handler, or back to a sampler that now gives up. */
__attribute__((used)) static uintptr_t
after_fault(interrupted_state *state, uintptr_t way_back)
{
  enum { CONDITIONAL_BLOCK_BITS = 0x0600fc00 };

  if (!sampler.is_sampling) return usual_fault;
  state->pc = (uintptr_t)abandon_sample & ~(uintptr_t)1;
  state->status &= ~(uintptr_t)CONDITIONAL_BLOCK_BITS;
  return way_back;
}

/* The fault may be that the program's stack is full, so this uses the sampler's far end. */
__attribute__((naked)) static void
on_fault(void)
{
  __asm__("mov r0, sp; movw r1, #:lower16:sampler_stack + 256; movt r1, #:upper16:sampler_stack + 256; mov sp, r1;"
          "push {r0, lr}; mov r1, lr; bl after_fault; pop {r1, lr}; mov sp, r1; bx r0");
}

static void
start_timer(void)
{
  memcpy(vectors, (const void *)VTOR, SYSTEM_VECTORS * sizeof *vectors);
  usual_fault = vectors[HARD_FAULT];
  vectors[HARD_FAULT] = (uintptr_t)on_fault;
  vectors[SYSTEM_VECTORS + TIMER_INTERRUPT] = (uintptr_t)on_timer;
  VTOR = (uintptr_t)vectors;

  noise = 0;
  SAMPLING_TIMER_RELOAD = next_period();
  SAMPLING_TIMER_VALUE = SAMPLING_TIMER_RELOAD;
  SAMPLING_TIMER_CONTROL = TIMER_RUNS_AND_INTERRUPTS;
  NVIC_ENABLE = 1 << TIMER_INTERRUPT;
}

static void
stop_timer(void)
{
  SAMPLING_TIMER_CONTROL = 0;
}
