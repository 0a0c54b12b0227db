<?xml version="1.0" encoding="UTF-8"?>
<Articles>
<Article num="1"><caption>(Definition of Boats)</caption><text>Article 1 In this Code, a boat is any craft that carries persons or goods on a canal.</text></Article>
<Article num="2"><caption>(Registration)</caption><text>Article 2 (1) The owner of a boat must register it with the harbour office within thirty days of acquiring it.
(2) The preceding paragraph does not apply to a boat shorter than three metres.</text></Article>
<Article num="3"><caption>(Effect of Registration)</caption><text>Article 3 A transfer of a boat may not be asserted against a third party unless it is registered under the preceding Article.</text></Article>
<Article num="4"><caption>(Hire by Minors)</caption><text>Article 4 A minor must obtain the consent of a guardian to hire a boat; provided, however, that this does not apply to a hire of one hour or less.</text></Article>
<Article num="4-2"><caption>(Cancellation)</caption><text>Article 4-2 A hire made in breach of the preceding Article may be cancelled by the guardian within one year.</text></Article>
<Article num="8"><caption>(Repairs)</caption><text>Article 8 The lessor of a boat must make the repairs that its use requires; provided, however, that this does not apply if the hirer caused the damage.</text></Article>
<Article num="9"><caption>(Subletting)</caption><text>Article 9 (1) A hirer may not sublet a boat without the approval of the lessor.
(2) If the hirer sublets in breach of the preceding paragraph, the lessor may terminate the contract.</text></Article>
<Article num="10"><caption>(Time of Payment)</caption><text>Article 10 Rent for a boat must be paid at the end of each month.</text></Article>
<Article num="11"><caption>(Hire of Berths)</caption><text>Article 11 Articles 8 through 10 apply mutatis mutandis to the hire of a berth.</text></Article>
<Article num="12"><caption>(Duty of Keepers)</caption><text>Article 12 A person who keeps a boat for a fee must keep it with the care of a prudent manager.</text></Article>
<Article num="13"><caption>(Unpaid Keepers)</caption><text>Article 13 Notwithstanding the preceding Article, an unpaid keeper need only use the care that the keeper gives to the keeper's own property.</text></Article>
<Article num="14"><caption>(Right to Retain)</caption><text>Article 14 A shipwright may retain a repaired boat until the price of the repair is paid.</text></Article>
<Article num="15"><caption>(Drifting Cargo)</caption><text>Article 15 (1) A person who finds drifting cargo must report it to the harbour office within seven days.
(2) The finder acquires ownership of the cargo if its owner does not appear within six months of the report.</text></Article>
<Article num="16"><caption>(Sunken Goods)</caption><text>Article 16 Article 15 applies mutatis mutandis to goods raised from the bed of a canal.</text></Article>
<Article num="17"><caption>(Collisions)</caption><text>Article 17 A person who negligently causes a collision is liable to compensate for the resulting damage.</text></Article>
<Article num="18"><caption>(Time Limit for Claims)</caption><text>Article 18 The claim under Article 17 is extinguished if it is not exercised within two years of the collision.</text></Article>
<Article num="19"><caption>(Towpaths)</caption><text>Article 19 The owner of land beside a canal may not obstruct the towpath, except during a flood.</text></Article>
<Article num="20"><caption>(Salvage)</caption><text>Article 20 A person who rescues a boat in distress may claim a reward from its owner; provided, however, that a member of its crew may not.</text></Article>
</Articles>
