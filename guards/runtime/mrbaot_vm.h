/* What mrbaot knows of a VM's values and private layouts. Each difference between VMs is told by what
   their headers declare, and mrbaot_selftest.c checks the private layouts at start-up. */
#ifndef MRBAOT_VM_H
#define MRBAOT_VM_H

#include <math.h>
#include <stddef.h>
#include <string.h>

/* A frame says that it has keywords in the four bits of `nk` or, on later VMs, in the one bit of `kw`.
   Here the field goes by the first name on all. Test it for zero, and set it with aot_set_keywords. */
#define kw nk

#include "mrbaot_watch.h"
#include <mruby/error.h>
#include <mruby/hash.h>
#include <mruby/numeric.h>
#include <mruby/range.h>

/* For a function that is only short once its constant arguments are known. Inlining without folding only makes a debug
   build slow to compile. */
#ifdef __OPTIMIZE__
#define AOT_FOLDED static inline __attribute__((always_inline, unused))
#else
#define AOT_FOLDED static inline __attribute__((unused))
#endif

/* True on a small machine that optimises for size. */
#if defined(__OPTIMIZE_SIZE__) && UINTPTR_MAX == UINT32_MAX
#define AOT_SAVES_FLASH 1
#else
#define AOT_SAVES_FLASH 0
#endif

/* On such a machine, the C compiler inlines only what is shorter so. The linker keeps one copy
   of a helper for all gems. A script is likely to be the only native code, and gains more by having its own. */
#if !AOT_SAVES_FLASH
#define AOT_HELPER AOT_FOLDED
#define AOT_CALLED static __attribute__((noinline, unused))
#define AOT_THUNK AOT_FOLDED
#elif defined(__ELF__) && !defined(MRBAOT_IS_EMBEDDED) && !defined(MRBAOT_IS_SCRIPT)
#define AOT_HELPER static inline __attribute__((unused))
#define AOT_CALLED __attribute__((weak, noinline))
#define AOT_THUNK AOT_CALLED
#else
#define AOT_HELPER static inline __attribute__((unused))
#define AOT_CALLED static __attribute__((unused))
#define AOT_THUNK AOT_CALLED
#endif
/* For a thunk whose code is far longer than the C compiler reckons. */
#if AOT_SAVES_FLASH
#define AOT_LONG __attribute__((noinline))
#else
#define AOT_LONG
#endif
/* Before its helpers, generated C makes this AOT_HELPER. */
#define AOT_INLINE AOT_FOLDED
#define AOT_COLD __attribute__((cold, noinline))
#define AOT_RARE(x) __builtin_expect(!!(x), 0)
#define AOT_LIKELY(x) __builtin_expect(!!(x), 1)

MRB_BEGIN_DECL

/* Exported by every VM, but declared in different headers or in none. */
mrb_value mrb_vm_const_get(mrb_state *mrb, mrb_sym name);
mrb_value mrb_obj_equal_m(mrb_state *mrb, mrb_value self);
uint32_t mrb_str_hash(mrb_state *mrb, mrb_value string);
mrb_value mrb_instance_new(mrb_state *mrb, mrb_value c);
mrb_value mrb_str_byte_subseq(mrb_state *mrb, mrb_value string, mrb_int first, mrb_int count);
struct REnv *mrb_env_new(mrb_state *mrb, struct mrb_context *c, mrb_callinfo *ci, int size, mrb_value *stack,
                         struct RClass *owner);

/* ---- frames ---- */

enum { AOT_FROM_VM = 0, AOT_OWNS_LOOP = 1, AOT_FROM_C = 2 }; /* values of mrb_callinfo.cci */
enum { AOT_PACKED = 15 };                                    /* an argument count that means "in one Array" */

/* Every VM can grow to this many frames, so native code may stand for them before they are allocated. */
#ifdef MRB_CALL_LEVEL_MAX
#define AOT_CERTAIN_FRAMES (MRB_CALL_LEVEL_MAX - 2)
#elif defined(__SANITIZE_ADDRESS__) || defined(__has_feature)
#define AOT_CERTAIN_FRAMES 126
#else
#define AOT_CERTAIN_FRAMES 510
#endif

/* Sets all of the field's bits or none, however many it has. */
AOT_INLINE void
aot_set_keywords(mrb_callinfo *ci, int has_keywords)
{
  ci->nk = 0;
  ci->nk -= has_keywords != 0;
}

AOT_INLINE int
aot_block_register(const mrb_callinfo *ci)
{
  return 1 + (ci->n == AOT_PACKED ? 1 : ci->n) + (ci->nk != 0);
}

#ifdef MRB_METHOD_VISIBILITY
#define aot_is_public(m) (MRB_METHOD_VISIBILITY(m) == MRB_METHOD_PUBLIC_FL)
#define aot_is_protected(m) (MRB_METHOD_VISIBILITY(m) == MRB_METHOD_PROTECTED_FL)
#else
#define aot_is_public(m) ((void)(m), 1)
#define aot_is_protected(m) ((void)(m), 0)
#endif

/* ---- values ---- */

#ifdef MRB_NO_FLOAT
typedef double aot_float;
#else
typedef mrb_float aot_float;
#endif

/* An Integer that the VM holds in a Bignum is still native while it fits 64 bits. */
#if defined(MRB_INT32) && defined(MRB_USE_BIGINT) && defined(MRB_PROC_ALIAS)
#define AOT_WIDE_INTEGERS
int64_t mrb_bint_as_int64(mrb_state *mrb, mrb_value x);
mrb_float mrb_bint_as_float(mrb_state *mrb, mrb_value x);
#endif

AOT_INLINE int
aot_is_heap(mrb_value v)
{
  return !mrb_immediate_p(v);
}

#ifdef MRB_USE_BIGINT
#define aot_is_any_integer(v) (mrb_integer_p(v) || mrb_type(v) == MRB_TT_BIGINT)
#else
#define aot_is_any_integer(v) mrb_integer_p(v)
#endif

/* ---- the heap ---- */

/* An object's header ends in a word of bit fields: its type, the GC's colour, and its flags. Their names differ between
   VMs, and C compilers test them one by one, so fast code reads the word. Where flash is scarce, the VM's macros do. */
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && !AOT_SAVES_FLASH
#define AOT_READS_HEADERS
typedef uint32_t __attribute__((may_alias)) aot_header_word;
#define aot_header(o) (*(const aot_header_word *)(const void *)((const char *)(o) + AOT_HEADER_AT))
#define aot_color(o) (((uint8_t *)(o))[AOT_HEADER_AT + 1])
enum { AOT_HEADER_AT = sizeof(struct RBasic) - sizeof(void *), AOT_WHITES = 3, AOT_BLACK = 4, AOT_COLOR_MASK = 7 };
#ifdef MRB_FL_OBJ_IS_FROZEN
#define AOT_FLAG_BITS(flags) ((uint32_t)(flags) << 11)
#define AOT_FROZEN_BIT AOT_FLAG_BITS(MRB_FL_OBJ_IS_FROZEN)
#else
#define AOT_FLAG_BITS(flags) ((uint32_t)(flags) << 12)
#define AOT_FROZEN_BIT ((uint32_t)1 << 11)
#endif
#endif

/* ---- variables ---- */

/* The table of a class, of the globals, and of any object without a shape. Keys follow the values. */
typedef struct {
  int size, capacity;
  mrb_value *values;
} aot_table;

AOT_INLINE const mrb_sym *
aot_table_keys(const aot_table *t)
{
  return (const mrb_sym *)(const void *)(t->values + t->capacity);
}

/* VMs with shapes keep a table sorted and packed; the others hash into all of it. */
#ifdef MRB_OBJ_SHAPED_P
#define aot_table_extent(t) ((t)->size)
typedef struct aot_shape {
  const struct aot_shape *parent, *kin[2];
  mrb_sym name;
  uint16_t count;
} aot_shape;
typedef struct {
  const aot_shape *shape;
  mrb_value values[1];
} aot_shaped;
#else
#define aot_table_extent(t) ((t)->capacity)
#define aot_is_used_key(key) ((uint32_t)((key) << 1) != 0) /* one that was deleted has only the highest bit */
#endif

/* ---- strings ---- */

#ifdef MRB_STR_CODERANGE_MASK
#define AOT_STR_SCANNED MRB_STR_CODERANGE_MASK
#define AOT_STR_ASCII (MRB_STR_CODERANGE_7BIT << MRB_STR_CODERANGE_SHIFT)
#elif defined(MRB_STR_SINGLE_BYTE)
#define AOT_STR_SCANNED MRB_STR_SINGLE_BYTE
#define AOT_STR_ASCII MRB_STR_SINGLE_BYTE
#else
#define AOT_STR_SCANNED MRB_STR_ASCII
#define AOT_STR_ASCII MRB_STR_ASCII
#endif

/* True when the string is known to have one byte to a character. */
#ifdef MRB_UTF8_STRING
#define AOT_UTF8 1
#define aot_str_is_narrow(s) (((s)->flags & AOT_STR_SCANNED) == AOT_STR_ASCII)
#define aot_str_set_narrow(s) ((s)->flags = ((s)->flags & ~AOT_STR_SCANNED) | AOT_STR_ASCII)
#define aot_str_forget_scan(s) ((s)->flags &= ~AOT_STR_SCANNED)
#else
#define AOT_UTF8 0
#define aot_str_is_narrow(s) ((void)(s), 1)
#define aot_str_set_narrow(s) ((void)(s))
#define aot_str_forget_scan(s) ((void)(s))
#endif

/* One VM also marks a broken string as narrow, and two broken strings may join into a character. */
#if defined(MRB_UTF8_STRING) && defined(MRB_STR_SINGLE_BYTE) && !defined(MRB_STR_CODERANGE_MASK)
#define aot_str_is_ascii(s) ((void)(s), 0)
#else
#define aot_str_is_ascii(s) aot_str_is_narrow(s)
#endif

#ifdef RSTR_BINARY_P
#define aot_str_is_binary(s) RSTR_BINARY_P(s)
#else
#define aot_str_is_binary(s) ((void)(s), 0)
#endif

#define aot_str_is_plain(s) (aot_str_is_narrow(s) && !aot_str_is_binary(s))
#define aot_str_owns_buffer(s) (!((s)->flags & (MRB_STR_SHARED | MRB_STR_FSHARED | MRB_STR_NOFREE)))

/* Gives a new String its text, which fits in the object. Without bytes, the caller fills them in. */
AOT_INLINE mrb_value
aot_embed(void *string, const char *bytes, mrb_int length)
{
  struct RString *s = (struct RString *)string;
  s->flags = (MRB_STR_EMBED | (unsigned)length << MRB_STR_EMBED_LEN_SHIFT) & 0xfffff;
  if (length == 1 && bytes)
    *RSTR_EMBED_PTR(s) = *bytes;
  else if (length && bytes)
    memcpy(RSTR_EMBED_PTR(s), bytes, (size_t)length);
  RSTR_EMBED_PTR(s)[length] = 0;
  return mrb_obj_value(s);
}

/* ---- hashes ---- */

/* In the order of their insertion. One that was deleted has no key. */
typedef struct {
  mrb_value key, value;
} aot_entry;

AOT_INLINE aot_entry *
aot_hash_entries(const struct RHash *h)
{
  return h->flags & MRB_HASH_HT ? *(aot_entry *const *)(const void *)h->hsh.ht : (aot_entry *)(void *)h->hsh.ea;
}

/* A larger Hash has an index: buckets of this many bits, each with the number of an entry. */
#define aot_bucket_bits(h) (((h)->flags & MRB_HASH_IB_BIT_MASK) >> MRB_HASH_IB_BIT_SHIFT)

/* How many entries a Hash with an index has used, those that were deleted included. */
AOT_INLINE uint32_t
aot_entries_used(const struct RHash *h)
{
#ifdef MRB_64BIT
  return h->ea_n_used;
#else
  return ((const uint32_t *)(const void *)h->hsh.ht)[2];
#endif
}

/* The buckets are packed into words, from the highest bit down. */
AOT_INLINE const uint32_t *
aot_bucket_words(const struct RHash *h)
{
  enum { HEADER_WORDS = sizeof(void *) == 4 ? 3 : 2 };
  return (const uint32_t *)(const void *)h->hsh.ht + HEADER_WORDS;
}

AOT_INLINE uint32_t
aot_bucket(const struct RHash *h, uint32_t position)
{
  unsigned bits = aot_bucket_bits(h);
  size_t last_bit = (size_t)bits * (position + 1) - 1;
  const uint32_t *word = aot_bucket_words(h) + last_bit / 32;
  uint64_t pair = (uint64_t)word[-1] << 32 | word[0];
  return (uint32_t)(pair >> (31 - last_bit % 32)) & (((uint32_t)1 << bits) - 1);
}

/* The two ways in which VMs spread a key's code over the buckets. */
AOT_INLINE uint32_t
aot_mix(uint32_t code, int way)
{
  if (way == 0) return code ^ (code << 2) ^ (code >> 2);
  code = (code ^ (code >> 16)) * 0x45d9f3b;
  return code ^ (code >> 16);
}

/* True when a store could rehash the other keys, which calls their `hash` and `eql?`. */
AOT_INLINE int
aot_hash_may_rehash(const struct RHash *h)
{
  enum { FLAT_MAX = 16 };
  if (!(h->flags & MRB_HASH_HT)) return h->size >= FLAT_MAX;
#ifdef MRB_64BIT
  uint32_t capacity = h->ea_capa;
#else
  uint32_t capacity = ((const uint32_t *)(const void *)h->hsh.ht)[1];
#endif
  uint32_t used = aot_entries_used(h), buckets = (uint32_t)1 << aot_bucket_bits(h);
  if (h->size >= buckets / 2 + buckets / 4) return 1;
  if (h->size == used) return 0;

  /* Deleted entries are dropped when the index has no number left, or when that frees as much as growing would add. */
  uint32_t growth = h->size / 5 + 6 < UINT16_MAX ? h->size / 5 + 6 : UINT16_MAX;
  return used + 2 >= buckets || (used == capacity && (h->size <= FLAT_MAX || h->size + growth <= capacity));
}

/* Makes a slot of the VM's stack let go of its object. */
AOT_INLINE void
aot_release(mrb_value *slot)
{
#ifdef MRB_NO_BOXING
  slot->tt = MRB_TT_FALSE; /* nil or false, in one store */
#elif defined(MRB_WORD_BOXING)
  slot->w = MRB_Qnil; /* as below, which takes the C compiler longer */
#else
  *slot = mrb_nil_value();
#endif
}

MRB_END_DECL

#endif
