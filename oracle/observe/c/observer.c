/*
** Records the classes that a gem's bytecode meets, on a VM built with MRB_USE_DEBUG_HOOK.
**
** A probe looks at one register just before one instruction runs. The first time that it meets a class,
** one line is appended to the file named by MRBAOT_OBSERVE_FILE, so a crash loses nothing:
**
**   probe TAB part TAB class TAB ancestors, joined by commas TAB caller's file TAB caller's line
*/

#ifndef MRB_USE_DEBUG_HOOK
#error "observing needs a VM built with MRB_USE_DEBUG_HOOK"
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mruby.h>
#include <mruby/array.h>
#include <mruby/class.h>
#include <mruby/hash.h>
#include <mruby/irep.h>
#include <mruby/proc.h>
#include <mruby/string.h>
#include <mruby/variable.h>
/* It needs irep.h first. */
#include <mruby/debug.h>

struct scope {
  uint32_t length, fingerprint;
  uint32_t first_probe, end_probe;
};

struct probe {
  uint32_t at;   /* the offset of the instruction */
  int32_t after; /* that of the instruction which must have run just before it, or -1 */
  uint16_t reg;
  uint8_t deep; /* also look into an Array or a Hash */
};

/* mrbaot writes here: scopes[], in pre-order, and probes[], sorted within each scope. */

#define FNV_BASIS 2166136261u
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum {
  SCOPE_SLOTS = 2 * COUNT(scopes) + 1,
  FRAME_SLOTS = 4096,
  SAMPLED_ELEMENTS = 32, /* of one collection */
  EAGER_HITS = 1024,     /* after which a probe looks into only every SPARSE_HITS-th collection */
  SPARSE_HITS = 61
};

struct sighting {
  struct sighting *next;
  const struct RClass *class;
  mrb_bool is_class; /* the value was the class, not an instance */
  const char *part;
};

static struct {
  FILE *out;
  mrb_bool loaded;
  struct {
    const mrb_irep *irep;
    const struct scope *scope;
  } found[SCOPE_SLOTS];
  /* The last instruction of each frame, as far as frames do not share a slot. */
  struct {
    const struct mrb_context *context;
    const mrb_code *pc;
  } frames[FRAME_SLOTS];
  struct {
    struct sighting *seen;
    unsigned long hits;
  } probes[COUNT(probes)];
} observer;

/* FNV-1a over the code of a scope and of those in it. */
static uint32_t
fingerprint(const mrb_irep *irep, uint32_t hash)
{
  size_t i;

  for (i = 0; i < irep->ilen; i++) hash = (hash ^ irep->iseq[i]) * 16777619u;
  for (i = 0; i < irep->rlen; i++) hash = fingerprint(irep->reps[i], hash);
  return hash;
}

static size_t
slot_of(const mrb_irep *irep)
{
  size_t slot = (uintptr_t)irep / sizeof(void *) % SCOPE_SLOTS;

  while (observer.found[slot].irep && observer.found[slot].irep != irep) slot = (slot + 1) % SCOPE_SLOTS;
  return slot;
}

static const struct scope *
enrol(const mrb_irep *irep, const struct scope *scope)
{
  size_t i, slot = slot_of(irep);

  observer.found[slot].irep = irep;
  observer.found[slot].scope = scope++;
  for (i = 0; i < irep->rlen; i++) scope = enrol(irep->reps[i], scope);
  return scope;
}

static void
print_class(mrb_state *mrb, struct RClass *class)
{
  mrb_value path = mrb_class_path(mrb, class);

  if (mrb_string_p(path)) fwrite(RSTRING_PTR(path), 1, (size_t)RSTRING_LEN(path), observer.out);
}

static void
print_ancestors(mrb_state *mrb, struct RClass *class)
{
  for (; class; class = class->super) {
    if (class->tt == MRB_TT_SCLASS) continue;
    print_class(mrb, class->tt == MRB_TT_ICLASS ? class->c : class);
    fputc(',', observer.out);
  }
}

/* Ends a line with the place of the nearest Ruby frame, from ci outwards. */
static void
print_place(mrb_state *mrb, const mrb_callinfo *ci)
{
  const char *file = NULL;
  int32_t line = 0;

  for (; ci >= mrb->c->cibase; ci--) {
    const mrb_irep *irep = ci->proc && !MRB_PROC_CFUNC_P(ci->proc) ? ci->proc->body.irep : NULL;

#ifdef MRB_PROC_ALIAS_P
    if (irep && MRB_PROC_ALIAS_P(ci->proc)) irep = NULL;
#endif
    if (irep && ci->pc > irep->iseq && ci->pc <= irep->iseq + irep->ilen) {
      file = mrb_debug_get_filename(mrb, irep, (uint32_t)(ci->pc - irep->iseq - 1));
      line = mrb_debug_get_line(mrb, irep, (uint32_t)(ci->pc - irep->iseq - 1));
    }
    if (file || ci == mrb->c->cibase) break;
  }
  fprintf(observer.out, "\t%s\t%d\n", file ? file : "", (int)line);
  fflush(observer.out);
}

static void
sight(mrb_state *mrb, size_t probe, const char *part, mrb_value value)
{
  mrb_bool is_class = mrb_class_p(value) || mrb_module_p(value);
  struct RClass *class = mrb_class(mrb, value);
  struct RClass *named = is_class ? mrb_class_ptr(value) : mrb_class_real(class);
  struct sighting *s;
  int arena;

  if (!named) return; /* one of the VM's internal objects */
  for (s = observer.probes[probe].seen; s; s = s->next) {
    if (s->class == named && s->is_class == is_class && strcmp(s->part, part) == 0) return;
  }
  s = (struct sighting *)malloc(sizeof *s);
  if (!s) return;
  s->next = observer.probes[probe].seen;
  s->class = named;
  s->is_class = is_class;
  s->part = part;
  observer.probes[probe].seen = s;

  arena = mrb_gc_arena_save(mrb);
  fprintf(observer.out, "%lu\t%s\t%s", (unsigned long)probe, part, is_class ? "." : "");
  print_class(mrb, named);
  fputc('\t', observer.out);
  print_ancestors(mrb, class);
  print_place(mrb, mrb->c->ci > mrb->c->cibase ? mrb->c->ci - 1 : mrb->c->ci);
  mrb_gc_arena_restore(mrb, arena);
}

struct entries {
  size_t probe;
  int left;
};

static int
sight_entry(mrb_state *mrb, mrb_value key, mrb_value value, void *data)
{
  struct entries *entries = (struct entries *)data;

  sight(mrb, entries->probe, "key", key);
  sight(mrb, entries->probe, "value", value);
  return --entries->left == 0;
}

static void
sight_contents(mrb_state *mrb, size_t probe, mrb_value value)
{
  unsigned long hits = observer.probes[probe].hits++;
  struct entries entries;
  mrb_int i;

  if (hits >= EAGER_HITS && hits % SPARSE_HITS != 0) return;
  if (mrb_array_p(value)) {
    mrb_int stride = RARRAY_LEN(value) / SAMPLED_ELEMENTS + 1;

    for (i = 0; i < RARRAY_LEN(value); i += stride) sight(mrb, probe, "element", RARRAY_PTR(value)[i]);
  }
  else if (mrb_hash_p(value)) {
    entries.probe = probe;
    entries.left = SAMPLED_ELEMENTS;
    mrb_hash_foreach(mrb, mrb_hash_ptr(value), sight_entry, &entries);
  }
}

/* A signature may declare a method that does not exist. That shows only where the error is rescued. */
static void
sight_exception(mrb_state *mrb)
{
  const char *class = mrb_obj_classname(mrb, mrb_obj_value(mrb->exc));
  mrb_value name;

  if (strcmp(class, "NoMethodError") != 0) return;
  name = mrb_iv_get(mrb, mrb_obj_value(mrb->exc), mrb_intern_lit(mrb, "@name"));
  if (!mrb_symbol_p(name)) return;
  fprintf(observer.out, "0\tmissing\t%s\t\t\t0\n", mrb_sym_name(mrb, mrb_symbol(name)));
  fflush(observer.out);
}

/* Finds the first of a scope's probes, which are sorted, that is at an offset or after it. */
static size_t
first_probe(const struct scope *scope, uint32_t offset)
{
  size_t low = scope->first_probe, high = scope->end_probe;

  while (low < high) {
    size_t middle = low + (high - low) / 2;

    if (probes[middle].at < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void
on_fetch(mrb_state *mrb, const mrb_irep *irep, const mrb_code *pc, mrb_value *regs)
{
  const struct scope *scope;
  const mrb_code *previous;
  uint32_t offset = (uint32_t)(pc - irep->iseq);
  size_t frame, i;

  (void)regs;
  if (!observer.out) return;
  if (!observer.loaded) {
    if (offset != 0 || irep->ilen != scopes[0].length || fingerprint(irep, FNV_BASIS) != scopes[0].fingerprint) return;
    observer.loaded = TRUE;
    enrol(irep, scopes);
    fputs("0\tloaded\t\t\t\t0\n", observer.out);
    fflush(observer.out);
  }
  if (mrb->exc && mrb->exc->tt == MRB_TT_EXCEPTION) {
    int arena = mrb_gc_arena_save(mrb);

    sight_exception(mrb);
    mrb_gc_arena_restore(mrb, arena);
  }
  scope = observer.found[slot_of(irep)].scope;
  /* The VM frees a class body once it has run, and other code may get its address. */
  if (!scope || scope->length != irep->ilen || (offset == 0 && scope->fingerprint != fingerprint(irep, FNV_BASIS))) {
    observer.found[slot_of(irep)].scope = NULL;
    return;
  }

  frame = ((uintptr_t)mrb->c / sizeof(void *) * 31 + (size_t)(mrb->c->ci - mrb->c->cibase)) % FRAME_SLOTS;
  previous = observer.frames[frame].context == mrb->c && !mrb->exc ? observer.frames[frame].pc : NULL;
  observer.frames[frame].context = mrb->c;
  observer.frames[frame].pc = pc;

  for (i = first_probe(scope, offset); i < scope->end_probe && probes[i].at == offset; i++) {
    if (probes[i].after < 0 || previous == irep->iseq + probes[i].after) {
      mrb_value value = mrb->c->ci->stack[probes[i].reg];

      sight(mrb, i, "self", value);
      if (probes[i].deep) sight_contents(mrb, i, value);
    }
  }
}

/* Call it before the gem loads. It forgets any VM that it was called for before. */
void
mrbaot_observe(mrb_state *mrb)
{
  const char *path = getenv("MRBAOT_OBSERVE_FILE");
  size_t i;

  if (observer.out) fclose(observer.out);
  for (i = 0; i < COUNT(probes); i++) {
    while (observer.probes[i].seen) {
      struct sighting *next = observer.probes[i].seen->next;

      free(observer.probes[i].seen);
      observer.probes[i].seen = next;
    }
  }
  memset(&observer, 0, sizeof observer);
  observer.out = path ? fopen(path, "a") : NULL;
  if (observer.out) mrb->code_fetch_hook = on_fetch;
}
