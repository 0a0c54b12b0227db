<?xml version="1.0" encoding="UTF-8"?>
<dataset>
<pair id="R02-1-A" label="Y">
<t1>
(Collisions)
Article 17 A person who negligently causes a collision is liable to compensate for the resulting damage.
</t1>
<t2>
A person whose negligence causes a collision must compensate for the damage.
</t2>
</pair>
<pair id="R02-2-A" label="N">
<t1>
(Towpaths)
Article 19 The owner of land beside a canal may not obstruct the towpath, except during a flood.
</t1>
<t2>
The owner of land beside a canal may obstruct the towpath at any time.
</t2>
</pair>
<pair id="R02-3-A" label="Y">
<t1>
(Hire by Minors)
Article 4 A minor must obtain the consent of a guardian to hire a boat; provided, however, that this does not apply to a hire of one hour or less.
</t1>
<t2>
A minor may hire a boat for one hour without the consent of a guardian.
</t2>
</pair>
<pair id="R02-4-A" label="N">
<t1>
(Effect of Registration)
Article 3 A transfer of a boat may not be asserted against a third party unless it is registered under the preceding Article.
</t1>
<t2>
A buyer may assert the transfer of a boat against a third party even without registration.
</t2>
</pair>
</dataset>
