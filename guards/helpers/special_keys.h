/* nil, true and false as keys of a Hash. The VM hashes them itself, but asks their `eql?` about each other key. */

// helper: aot_is_special_key
/* True for one of the three whose `eql?` is still the core's, which compares by identity. */
AOT_INLINE int
aot_is_special_key(aot_state *S, mrb_value key)
{
  if (mrb_test(key) && !mrb_true_p(key)) return 0;
  if (!S->eql_name) S->eql_name = mrb_intern_check_cstr(S->mrb, "eql?");
  return mrb_func_basic_p(S->mrb, key, S->eql_name, mrb_obj_equal_m);
}

// helper: aot_search_for_nil
/* The VM's whole search of an index. The code of nil is 0, so it starts at the first bucket, however codes are mixed.
 */
AOT_INLINE aot_entry *
aot_search_for_nil(const struct RHash *h)
{
  const uint32_t mask = ((uint32_t)1 << aot_bucket_bits(h)) - 1, empty = mask, deleted = mask - 1;
  for (uint32_t position = 0, step = 1;; position += step++) {
    uint32_t index = aot_bucket(h, position & mask);
    if (index == empty) return NULL;
    if (index != deleted && mrb_nil_p(aot_hash_entries(h)[index].key)) return aot_hash_entries(h) + index;
  }
}

// helper: aot_special_entry
/* Finds the entry, or NULL if there is none. Gives 0 if only the VM can tell. */
AOT_CALLED int
aot_special_entry(aot_state *S, mrb_value hash, mrb_value key, aot_entry **entry)
{
  const struct RHash *h = mrb_hash_ptr(hash);
  int has_index = h->flags & MRB_HASH_HT;
  if (!aot_is_special_key(S, key) || (has_index && !mrb_nil_p(key))) return 0;
  *entry = has_index ? aot_search_for_nil(h) : aot_scan(h, key);
  return 1;
}

// helper: aot_special_at
/* As aot_hash_at. */
AOT_CALLED int
aot_special_at(aot_state *S, mrb_value hash, mrb_value key, mrb_value *found)
{
  aot_entry *entry = NULL;
  if (!aot_special_entry(S, hash, key, &entry)) return 0;
  *found = entry ? entry->value : aot_hash_default(S, hash);
  return !mrb_undef_p(*found);
}

// helper: aot_takes_special
/* True if aot_hash_store can do without the VM's own search, or if that has no key to compare with. */
AOT_CALLED int
aot_takes_special(aot_state *S, mrb_value hash, mrb_value key)
{
  const struct RHash *h = mrb_hash_ptr(hash);
  aot_entry *entry = NULL;
  if (!aot_special_entry(S, hash, key, &entry)) return 0;
  if (h->flags & MRB_HASH_HT) return aot_hash_entry(S, h, key) && !aot_hash_may_rehash(h);
  return entry || aot_has_spare_entry(h) || h->size == 0;
}
