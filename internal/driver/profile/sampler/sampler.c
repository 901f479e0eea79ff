/* Writes down where a program is whenever a timer interrupts it. host.c or board.c follows this file and is the timer.

   The output is machine words, which recording.go reads. A text is its length and its bytes, padded to a word.

     START   the address of mrbaot_start_sampling
     FRAME   is it C, its function, its line, its name, its file     frames are numbered as they come
     SAMPLE  periods, a count and that many code addresses, a count and that many frames; the innermost first

   Each record is written at once, so the file is whole however the program ends. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <fcntl.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <mruby.h>
#include <mruby/class.h>
#include <mruby/proc.h>
#include <mruby/string.h>
#include <mruby/variable.h>

#include <mruby/debug.h> /* which needs the others */

#ifdef MRBAOT_BOARD
#include "board.h"
#define MOST_FRAMES 56 /* more would take over a tenth of the time */
#else
#define BOARD_SPARE_RAM
#define MOST_FRAMES 128
#endif

enum { START = 1, FRAME, SAMPLE };
enum { MOST_ADDRESSES = 48, LONGEST_TEXT = 1024, DEEPEST_NESTING = 8, KNOWN_FRAMES = 1 << 14 };

/* What tells one frame's description from another's. */
typedef struct {
  const void *code; /* the pc in bytecode, or the C function */
  struct RClass *owner;
  mrb_sym name;
} frame_key;

typedef struct {
  char bytes[LONGEST_TEXT];
  size_t length;
} text;

static struct {
  mrb_state *mrb;
  mrb_sym class_name, outer, attached;
  int output;
  /* The VM may be interrupted halfway through a change, so any pointer may be bad. A fault comes back here. */
  jmp_buf on_fault;
  volatile int is_sampling;
  uintptr_t record[8 + 2 * LONGEST_TEXT / sizeof(uintptr_t)], *end;
  uintptr_t addresses[MOST_ADDRESSES], address_count;
  uintptr_t frames[MOST_FRAMES], frame_count;
  uintptr_t described;
  struct {
    frame_key key;
    uintptr_t number_plus_one;
  } known[KNOWN_FRAMES];
} sampler BOARD_SPARE_RAM;

/* The timer's file defines these. */
static void start_timer(void);
static void stop_timer(void);
static void find_addresses(void *interrupted);

static void
begin_record(uintptr_t kind)
{
  sampler.record[0] = kind;
  sampler.end = sampler.record + 1;
}

static void
put_word(uintptr_t word)
{
  *sampler.end++ = word;
}

static void
put_words(const uintptr_t *words, uintptr_t count)
{
  put_word(count);
  while (count--) put_word(*words++);
}

static void
put_text(const text *t)
{
  put_word(t->length);
  memcpy(sampler.end, t->bytes, t->length);
  sampler.end += (t->length + sizeof(uintptr_t) - 1) / sizeof(uintptr_t);
}

static void
end_record(void)
{
  size_t size = (size_t)(sampler.end - sampler.record) * sizeof(uintptr_t);

  if (write(sampler.output, sampler.record, size) != (ssize_t)size) stop_timer();
}

/* ---- names, found without allocating ---- */

static void
append_bytes(text *t, const char *bytes, size_t count)
{
  if (count > LONGEST_TEXT - t->length) count = LONGEST_TEXT - t->length;
  memcpy(t->bytes + t->length, bytes, count);
  t->length += count;
}

static void
append(text *t, const char *string)
{
  if (string) append_bytes(t, string, strlen(string));
}

static void
append_symbol(text *t, mrb_sym symbol)
{
  mrb_int length = 0;
  const char *name = mrb_sym_name_len(sampler.mrb, symbol, &length);

  if (name) append_bytes(t, name, (size_t)length);
}

static mrb_value
hidden_variable(struct RClass *c, mrb_sym name)
{
  return mrb_obj_iv_get(sampler.mrb, (struct RObject *)c, name);
}

static mrb_bool
is_module(mrb_value v)
{
  return mrb_class_p(v) || mrb_module_p(v);
}

typedef struct {
  struct RClass *sought;
  mrb_value name;
} constant_search;

static int
match_constant(mrb_state *mrb, mrb_sym name, mrb_value value, void *data)
{
  constant_search *search = (constant_search *)data;
  mrb_bool is_found = is_module(value) && mrb_class_ptr(value) == search->sought;

  (void)mrb;
  if (is_found) search->name = mrb_symbol_value(name);
  return is_found;
}

static void
append_class(text *t, struct RClass *c, int depth)
{
  mrb_value name = hidden_variable(c, sampler.class_name), outer = hidden_variable(c, sampler.outer);

  if (mrb_string_p(name)) { /* the whole path */
    append_bytes(t, RSTRING_PTR(name), (size_t)RSTRING_LEN(name));
    return;
  }
  if (mrb_nil_p(name) && is_module(outer)) { /* it was assigned to a constant there */
    constant_search search = {c, name};
    mrb_iv_foreach(sampler.mrb, outer, match_constant, &search);
    name = search.name;
  }
  if (is_module(outer) && mrb_class_ptr(outer) != sampler.mrb->object_class && depth < DEEPEST_NESTING) {
    append_class(t, mrb_class_ptr(outer), depth + 1);
    append(t, "::");
  }
  if (mrb_symbol_p(name))
    append_symbol(t, mrb_symbol(name));
  else
    append(t, "(anonymous)");
}

/* The name is the one that a manifest has: A#b, A.b, <main>, <class:A>. */
static void
append_method(text *t, struct RClass *owner, mrb_sym name)
{
  if (owner && owner->tt == MRB_TT_ICLASS) owner = owner->c;
  if (!owner) owner = sampler.mrb->object_class;
  if (!name && owner == sampler.mrb->object_class) {
    append(t, "<main>");
    return;
  }
  mrb_bool is_singleton = owner->tt == MRB_TT_SCLASS;
  mrb_value named = is_singleton ? hidden_variable(owner, sampler.attached) : mrb_obj_value(owner);

  if (!name) append(t, is_singleton ? "<singleton:" : owner->tt == MRB_TT_MODULE ? "<module:" : "<class:");
  if (is_module(named))
    append_class(t, mrb_class_ptr(named), 0);
  else
    append(t, "(object)");
  if (!name) {
    append(t, ">");
    return;
  }
  append(t, is_singleton ? "." : "#");
  append_symbol(t, name);
}

/* ---- frames ---- */

/* The frame of a C method has no irep. */
static void
describe_frame(const frame_key *key, const mrb_irep *irep)
{
  static text name BOARD_SPARE_RAM, file BOARD_SPARE_RAM;
  int32_t line = 0;

  name.length = file.length = 0;
  if (irep || key->name) append_method(&name, key->owner, key->name);
  if (irep) {
    /* The pc is past the instruction that runs. A frame that has just been pushed still has an old one. */
    uintptr_t next = (uintptr_t)key->code - (uintptr_t)irep->iseq;
    uint32_t pc = next > 0 && next <= irep->ilen ? (uint32_t)next - 1 : 0;

    line = mrb_debug_get_line(sampler.mrb, irep, pc);
    append(&file, mrb_debug_get_filename(sampler.mrb, irep, pc));
  }
  begin_record(FRAME);
  put_word(!irep);
  put_word(irep ? 0 : (uintptr_t)key->code);
  put_word(line > 0 ? (uintptr_t)line : 0);
  put_text(&name);
  put_text(&file);
  end_record();
}

static void
add_frame(mrb_callinfo *ci)
{
  const struct RProc *proc = ci->proc;
  const mrb_irep *irep = NULL;
  frame_key key = {NULL, mrb_vm_ci_target_class(ci), ci->mid};

  if (proc && proc->tt != MRB_TT_PROC) return;
#ifdef MRB_PROC_ALIAS
  if (proc && MRB_PROC_ALIAS_P(proc)) proc = proc->upper;
#endif
  if (proc && MRB_PROC_CFUNC_P(proc)) {
    key.code = (const void *)(uintptr_t)proc->body.func;
  }
  else if (proc && proc->body.irep) {
    irep = proc->body.irep;
    /* A frame that only stands in for native code has no class of its own. */
    if (!key.owner || key.owner == sampler.mrb->object_class) key.owner = MRB_PROC_TARGET_CLASS(proc);
    if (MRB_PROC_ENV_P(proc) && !MRB_PROC_STRICT_P(proc)) key.name = MRB_PROC_ENV(proc)->mid; /* a block's method */
    key.code = (uintptr_t)ci->pc - (uintptr_t)irep->iseq <= irep->ilen ? ci->pc : irep->iseq;
  }

  uintptr_t slot = ((uintptr_t)key.code + (uintptr_t)key.owner / 8 + key.name * 97u) % KNOWN_FRAMES;
  const frame_key *known = &sampler.known[slot].key;
  mrb_bool is_same = known->code == key.code && known->owner == key.owner && known->name == key.name;

  if (!is_same || !sampler.known[slot].number_plus_one) {
    describe_frame(&key, irep);
    sampler.known[slot].key = key;
    sampler.known[slot].number_plus_one = ++sampler.described;
  }
  sampler.frames[sampler.frame_count++] = sampler.known[slot].number_plus_one - 1;
}

static void
find_frames(void)
{
  struct mrb_context *c = sampler.mrb->c;
  mrb_bool is_being_moved = c->ci < c->cibase || c->ci > c->ciend;

  if (!c->cibase || is_being_moved) return;
  for (ptrdiff_t i = c->ci - c->cibase; i >= 0 && sampler.frame_count < MOST_FRAMES; i--) add_frame(c->cibase + i);
}

/* After a fault the sample has what was found until then. */
static void
take_sample(void *interrupted, uintptr_t periods)
{
#ifndef MRB_USE_ALL_SYMBOLS
  /* The VM spells out short symbols here, and the program may be reading one. */
  char spelling[sizeof sampler.mrb->symbuf];
  memcpy(spelling, sampler.mrb->symbuf, sizeof spelling);
#endif
  sampler.address_count = sampler.frame_count = 0;
  sampler.is_sampling = 1;
  if (!setjmp(sampler.on_fault)) find_addresses(interrupted);
  if (!setjmp(sampler.on_fault)) find_frames();
  sampler.is_sampling = 0;
#ifndef MRB_USE_ALL_SYMBOLS
  memcpy(sampler.mrb->symbuf, spelling, sizeof spelling);
#endif

  begin_record(SAMPLE);
  put_word(periods);
  put_words(sampler.addresses, sampler.address_count);
  put_words(sampler.frames, sampler.frame_count);
  end_record();
}

MRB_BEGIN_DECL

void
mrbaot_start_sampling(mrb_state *mrb)
{
  const char *path = getenv("MRBAOT_SAMPLES_FILE");

  sampler.output = path ? open(path, O_WRONLY | O_CREAT | O_APPEND, 0666) : -1;
  if (sampler.output < 0) return;
  unsetenv("MRBAOT_SAMPLES_FILE");
  sampler.mrb = mrb;
  sampler.class_name = mrb_intern_lit(mrb, "__classname__");
  sampler.outer = mrb_intern_lit(mrb, "__outer__");
  sampler.attached = mrb_intern_lit(mrb, "__attached__");

  begin_record(START);
  put_word((uintptr_t)mrbaot_start_sampling);
  end_record();
  start_timer();
}

void
mrbaot_stop_sampling(mrb_state *mrb)
{
  (void)mrb;
  if (sampler.mrb) stop_timer();
}

MRB_END_DECL
