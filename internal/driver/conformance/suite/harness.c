/* The module Harness, through which the suite's scripts report. It is C so that it is quick, and so that it works
   whichever gems the VM has and whichever core methods are broken. It uses only mruby's public API. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifndef _WIN32
#include <sys/resource.h>
#include <sys/time.h>
#endif

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/hash.h>
#include <mruby/proc.h>
#include <mruby/range.h>
#include <mruby/string.h>

enum { SECONDS_FOR_A_TRIAL = 10, DEEPEST = 4, FRAMES_SHOWN = 8 };

/* A trial's output is reduced to a digest, unless MRBAOT_CONFORMANCE_VERBOSE is set. */
static int is_verbose;
static uint64_t digest;
static uint64_t random_state;

/* ---- output ---- */

static void
write_byte(unsigned char byte)
{
  digest = (digest ^ byte) * UINT64_C(0x100000001b3); /* FNV-1a */
  if (is_verbose) putchar(byte);
}

static void
write_text(const char *text)
{
  while (*text) write_byte((unsigned char)*text++);
}

static void
write_integer(long long n)
{
  char text[24];

  if (!is_verbose) {
    for (int shift = 0; shift < 64; shift += 8) write_byte((unsigned char)((unsigned long long)n >> shift));
    return;
  }
  snprintf(text, sizeof text, "%lld", n);
  write_text(text);
}

#ifndef MRB_NO_FLOAT
static void
write_float(double x)
{
  char text[40];
  long long bits;

  if (x != x) {
    write_text("NaN");
  }
  else if (is_verbose) {
    snprintf(text, sizeof text, "%.17g", x);
    write_text(text);
    if (!strpbrk(text, ".en")) write_text(".0");
  }
  else {
    memcpy(&bits, &x, sizeof bits);
    write_byte('f');
    write_integer(bits);
  }
}
#endif

/* Leaves out the addresses in the names of objects. */
static void
write_bytes(const char *bytes, mrb_int size)
{
  for (mrb_int i = 0; i < size; i++) {
    unsigned char byte = (unsigned char)bytes[i];
    char escape[8];

    if (byte == ':' && size - i > 3 && bytes[i + 1] == '0' && bytes[i + 2] == 'x') {
      for (i += 2; i + 1 < size && bytes[i + 1] && strchr("0123456789abcdef", bytes[i + 1]);) i++;
    }
    else if (!is_verbose || (byte >= ' ' && byte <= '~' && byte != '\\')) {
      write_byte(byte);
    }
    else {
      snprintf(escape, sizeof escape, "\\x%02X", byte);
      write_text(escape);
    }
  }
}

static mrb_value
ask(mrb_state *mrb, mrb_value receiver, const char *name)
{
  return mrb_funcall_argv(mrb, receiver, mrb_intern_cstr(mrb, name), 0, NULL);
}

static void write_value(mrb_state *mrb, mrb_value v, int depth);

static void
write_elements(mrb_state *mrb, mrb_value list, mrb_int most, int depth)
{
  for (mrb_int i = 0; i < RARRAY_LEN(list) && i < most; i++) {
    if (i > 0) write_text(", ");
    write_value(mrb, RARRAY_PTR(list)[i], depth + 1);
  }
}

static void
write_string(mrb_state *mrb, mrb_value string)
{
  write_byte('"');
  write_bytes(RSTRING_PTR(string), RSTRING_LEN(string));
  write_byte('"');
#ifdef MRB_UTF8_STRING
  /* The number of characters shows the flags that say how the bytes are read. */
  mrb_value size = ask(mrb, string, "size");
  if (mrb_integer_p(size) && mrb_integer(size) != RSTRING_LEN(string)) {
    write_text(" of size ");
    write_integer(mrb_integer(size));
  }
#else
  (void)mrb;
#endif
}

static void
write_exception(mrb_state *mrb, mrb_value error, int depth)
{
  mrb_value backtrace = ask(mrb, error, "backtrace");

  write_text(mrb_obj_classname(mrb, error));
  write_byte(' ');
  write_value(mrb, ask(mrb, error, "message"), depth + 1);
  if (mrb_array_p(backtrace)) {
    write_text(" at ");
    write_elements(mrb, backtrace, FRAMES_SHOWN, 0);
  }
}

/* One that a VM could have held in an mrb_int is the same Integer to a Ruby program. */
static void
write_bignum(mrb_state *mrb, mrb_value v)
{
  enum { DIGITS_THAT_FIT = 18 };
  mrb_value digits = ask(mrb, v, "to_s");
  const char *text = mrb_string_value_cstr(mrb, &digits);

  if (strlen(text) <= DIGITS_THAT_FIT)
    write_integer(strtoll(text, NULL, 10));
  else
    write_text(text);
}

static void
write_object(mrb_state *mrb, mrb_value v, int depth)
{
  struct RClass *c = mrb_obj_class(mrb, v);
  int is_core = c == mrb->string_class || c == mrb->array_class || c == mrb->hash_class || c == mrb->range_class;

  if (mrb_frozen_p(mrb_basic_ptr(v)) && (mrb_string_p(v) || mrb_array_p(v) || mrb_hash_p(v) || mrb_object_p(v)))
    write_text("frozen ");
  if (!is_core) write_text(mrb_obj_classname(mrb, v));
  if (mrb_string_p(v)) {
    write_string(mrb, v);
  }
  else if (mrb_array_p(v)) {
    write_byte('[');
    write_elements(mrb, v, MRB_INT_MAX, depth);
    write_byte(']');
  }
  else if (mrb_hash_p(v)) {
    write_byte('{');
    write_elements(mrb, mrb_hash_keys(mrb, v), MRB_INT_MAX, depth);
    write_text(" => ");
    write_elements(mrb, mrb_hash_values(mrb, v), MRB_INT_MAX, depth);
    write_byte('}');
  }
  else if (mrb_range_p(v)) {
    write_value(mrb, mrb_range_beg(mrb, v), depth + 1);
    write_text(mrb_range_excl_p(mrb, v) ? "..." : "..");
    write_value(mrb, mrb_range_end(mrb, v), depth + 1);
  }
  else if (mrb_class_p(v) || mrb_module_p(v) || mrb_obj_is_kind_of(mrb, v, mrb_class_get(mrb, "Numeric"))) {
    write_byte(' ');
    write_value(mrb, ask(mrb, v, "to_s"), depth);
  }
}

static void
write_value(mrb_state *mrb, mrb_value v, int depth)
{
  int arena = mrb_gc_arena_save(mrb);

  if (depth > DEEPEST) {
    write_text("...");
  }
  else if (mrb_nil_p(v)) {
    write_text("nil");
  }
  else if (mrb_true_p(v) || mrb_false_p(v)) {
    write_text(mrb_test(v) ? "true" : "false");
  }
  else if (mrb_integer_p(v)) {
    write_integer(mrb_integer(v));
#ifndef MRB_NO_FLOAT
  }
  else if (mrb_float_p(v)) {
    write_float(mrb_float(v));
#endif
  }
  else if (mrb_symbol_p(v)) {
    mrb_int size;
    const char *name = mrb_sym_name_len(mrb, mrb_symbol(v), &size);

    write_byte(':');
    write_bytes(name, size);
  }
  else if (mrb_immediate_p(v)) {
    write_text("not a value");
  }
  else if (mrb_obj_class(mrb, v) == mrb->integer_class) {
    write_bignum(mrb, v);
  }
  else if (mrb_exception_p(v)) {
    write_exception(mrb, v, depth);
  }
  else {
    write_object(mrb, v, depth);
  }
  mrb_gc_arena_restore(mrb, arena);
}

/* Harness.note(*values) reports a line. */
static mrb_value
note(mrb_state *mrb, mrb_value self)
{
  const mrb_value *values;
  mrb_int count;

  mrb_get_args(mrb, "*", &values, &count);
  write_elements(mrb, mrb_ary_new_from_values(mrb, count, values), MRB_INT_MAX, 0);
  write_byte('\n');
  return self;
}

/* Harness.given(operands) names the case that the next line is about. */
static mrb_value
given(mrb_state *mrb, mrb_value self)
{
  if (!is_verbose) return self;
  write_text("given ");
  write_elements(mrb, mrb_get_arg1(mrb), MRB_INT_MAX, 0);
  write_byte('\n');
  fflush(stdout); /* the case may crash */
  return self;
}

/* ---- trials ---- */

/* The limit is on processor time, so that a busy machine does not fail a trial. */
static void
restart_timer(void)
{
#ifndef _WIN32
  struct itimerval timer = {{0, 0}, {SECONDS_FOR_A_TRIAL, 0}};

  setitimer(ITIMER_PROF, &timer, NULL);
#endif
}

#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__
#endif
#endif

static void
limit_memory(void)
{
#if !defined(_WIN32) && !defined(__SANITIZE_ADDRESS__) /* which reserves terabytes */
  struct rlimit memory = {(rlim_t)1 << 30, (rlim_t)1 << 30}, core_file = {0, 0};

  setrlimit(RLIMIT_AS, &memory);
  setrlimit(RLIMIT_CORE, &core_file);
#endif
}

/* Harness.start begins a trial, which does not depend on those before it. */
static mrb_value
start(mrb_state *mrb, mrb_value self)
{
  (void)mrb;
  digest = UINT64_C(0xcbf29ce484222325);
  random_state = 1;
  restart_timer();
  return self;
}

/* Harness.finish(name) ends it. */
static mrb_value
finish(mrb_state *mrb, mrb_value self)
{
  const char *name;

  mrb_get_args(mrb, "z", &name);
  printf("finished %s %llx\n", name, (unsigned long long)digest);
  fflush(stdout);
  return self;
}

/* ---- values ---- */

/* Harness.random(limit) gives a seeded number below the limit. */
static mrb_value
next_random(mrb_state *mrb, mrb_value self)
{
  mrb_int limit;

  (void)self;
  mrb_get_args(mrb, "i", &limit);
  random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407); /* Knuth's MMIX */
  return mrb_int_value(mrb, (mrb_int)((random_state >> 33) % (uint64_t)limit));
}

/* Harness.reseeded { } runs the block with random numbers of its own. */
static mrb_value
reseeded(mrb_state *mrb, mrb_value self)
{
  uint64_t outer_state = random_state;
  mrb_value block, result;

  (void)self;
  mrb_get_args(mrb, "&!", &block);
  random_state = 2;
  result = mrb_yield_argv(mrb, block, 0, NULL);
  random_state = outer_state;
  return result;
}

/* Harness.byte(n) gives a String of that one byte. */
static mrb_value
byte_string(mrb_state *mrb, mrb_value self)
{
  mrb_int n;
  char byte;

  (void)self;
  mrb_get_args(mrb, "i", &n);
  byte = (char)n;
  return mrb_str_new(mrb, &byte, 1);
}

/* Harness.make(samples) gives values that a call may change: a copy of each String, and the result of each Proc. */
static mrb_value
make(mrb_state *mrb, mrb_value self)
{
  mrb_value samples = mrb_get_arg1(mrb), values = mrb_ary_new(mrb);

  (void)self;
  for (mrb_int i = 0; i < RARRAY_LEN(samples); i++) {
    mrb_value v = RARRAY_PTR(samples)[i];

    if (mrb_string_p(v)) v = mrb_str_new(mrb, RSTRING_PTR(v), RSTRING_LEN(v));
    if (mrb_proc_p(v)) v = mrb_yield_argv(mrb, v, 0, NULL);
    mrb_ary_push(mrb, values, v);
  }
  return values;
}

/* Harness.disturb(value) changes a String or an Array, which shows in any other that shares its memory. */
static mrb_value
disturb(mrb_state *mrb, mrb_value self)
{
  mrb_value v = mrb_get_arg1(mrb);

  if (mrb_immediate_p(v) || mrb_frozen_p(mrb_basic_ptr(v))) return self;
  if (mrb_string_p(v)) mrb_str_cat(mrb, v, "!", 1);
  if (mrb_array_p(v)) mrb_ary_push(mrb, v, mrb_true_value());
  return self;
}

/* Harness.inline?(integer) says whether the VM holds it without an object. */
static mrb_value
is_inline(mrb_state *mrb, mrb_value self)
{
  (void)self;
  return mrb_bool_value(mrb_fixnum_p(mrb_get_arg1(mrb)));
}

/* Harness.has_bignum_literal? says how the compiler has written its block's first literal. */
static mrb_value
has_bignum_literal(mrb_state *mrb, mrb_value self)
{
  mrb_value block;
  (void)self;
  mrb_get_args(mrb, "&!", &block);
  const mrb_irep *irep = mrb_proc_ptr(block)->body.irep;
  return mrb_bool_value(irep->plen > 0 && irep->pool[0].tt == IREP_TT_BIGINT);
}

/* Harness.boxes_whole_floats? says whether a Float keeps its last bit in an mrb_value. */
static mrb_value
boxes_whole_floats(mrb_state *mrb, mrb_value self)
{
  (void)self;
#ifdef MRB_NO_FLOAT
  (void)mrb;
  return mrb_true_value();
#else
  mrb_float above_one = (mrb_float)(1 + (sizeof(mrb_float) == sizeof(float) ? FLT_EPSILON : DBL_EPSILON));
  mrb_value boxed = mrb_float_value(mrb, above_one);

  return mrb_bool_value(mrb_float(boxed) == above_one);
#endif
}

/* ---- C frames, for the protocol ---- */

/* Harness.yield(*arguments) { } calls the block from C. */
static mrb_value
yield_from_c(mrb_state *mrb, mrb_value self)
{
  const mrb_value *arguments;
  mrb_int count;
  mrb_value block;

  (void)self;
  mrb_get_args(mrb, "*&!", &arguments, &count, &block);
  return mrb_yield_argv(mrb, block, count, arguments);
}

/* Harness.call(receiver, name, *arguments) calls a method from C. */
static mrb_value
call_from_c(mrb_state *mrb, mrb_value self)
{
  const mrb_value *arguments;
  mrb_int count;
  mrb_value receiver, block;
  mrb_sym name;

  (void)self;
  mrb_get_args(mrb, "on*&", &receiver, &name, &arguments, &count, &block);
  return mrb_funcall_with_block(mrb, receiver, name, count, arguments, block);
}

/* Harness.depth counts the VM's frames. */
static mrb_value
frame_count(mrb_state *mrb, mrb_value self)
{
  (void)self;
  return mrb_int_value(mrb, (mrb_int)(mrb->c->ci - mrb->c->cibase));
}

MRB_BEGIN_DECL
void mrbaot_install_harness(mrb_state *mrb);
MRB_END_DECL

void
mrbaot_install_harness(mrb_state *mrb)
{
  struct RClass *harness = mrb_define_module(mrb, "Harness");

  is_verbose = getenv("MRBAOT_CONFORMANCE_VERBOSE") != NULL;
  limit_memory();
  restart_timer();
  mrb_define_class_method(mrb, harness, "note", note, MRB_ARGS_ANY());
  mrb_define_class_method(mrb, harness, "given", given, MRB_ARGS_REQ(1));
  mrb_define_class_method(mrb, harness, "start", start, MRB_ARGS_NONE());
  mrb_define_class_method(mrb, harness, "finish", finish, MRB_ARGS_REQ(1));
  mrb_define_class_method(mrb, harness, "random", next_random, MRB_ARGS_REQ(1));
  mrb_define_class_method(mrb, harness, "reseeded", reseeded, MRB_ARGS_BLOCK());
  mrb_define_class_method(mrb, harness, "byte", byte_string, MRB_ARGS_REQ(1));
  mrb_define_class_method(mrb, harness, "make", make, MRB_ARGS_REQ(1));
  mrb_define_class_method(mrb, harness, "disturb", disturb, MRB_ARGS_REQ(1));
  mrb_define_class_method(mrb, harness, "inline?", is_inline, MRB_ARGS_REQ(1));
  mrb_define_class_method(mrb, harness, "has_bignum_literal?", has_bignum_literal, MRB_ARGS_BLOCK());
  mrb_define_class_method(mrb, harness, "boxes_whole_floats?", boxes_whole_floats, MRB_ARGS_NONE());
  mrb_define_class_method(mrb, harness, "yield", yield_from_c, MRB_ARGS_ANY());
  mrb_define_class_method(mrb, harness, "call", call_from_c, MRB_ARGS_ANY());
  mrb_define_class_method(mrb, harness, "depth", frame_count, MRB_ARGS_NONE());
}
