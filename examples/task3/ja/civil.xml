<?xml version="1.0" encoding="UTF-8"?>
<Articles>
<Article num="1"><caption>（舟の定義）</caption><text>第一条　この法律において舟とは、運河で人又は物を運ぶものをいう。</text></Article>
<Article num="2"><caption>（登録）</caption><text>第二条　舟の所有者は、その舟を取得した日から三十日以内に、港務所に登録しなければならない。
２　前項の規定は、長さ三メートル未満の舟については、適用しない。</text></Article>
<Article num="3"><caption>（登録の効力）</caption><text>第三条　舟の譲渡は、前条の登録をしなければ、第三者に対抗することができない。</text></Article>
<Article num="4"><caption>（未成年者による賃借）</caption><text>第四条　未成年者が舟を賃借するには、保護者の同意を得なければならない。ただし、一時間以内の賃借については、この限りでない。</text></Article>
<Article num="4-2"><caption>（取消し）</caption><text>第四条の二　前条の規定に反する賃借は、保護者が一年以内に取り消すことができる。</text></Article>
<Article num="8"><caption>（修繕）</caption><text>第八条　舟の賃貸人は、その使用に必要な修繕をしなければならない。ただし、賃借人が損傷を生じさせたときは、この限りでない。</text></Article>
<Article num="9"><caption>（転貸）</caption><text>第九条　賃借人は、賃貸人の承諾を得なければ、舟を転貸することができない。
２　賃借人が前項の規定に反して転貸したときは、賃貸人は、契約を解除することができる。</text></Article>
<Article num="10"><caption>（支払時期）</caption><text>第十条　舟の賃料は、毎月末に支払わなければならない。</text></Article>
<Article num="11"><caption>（係留場所の賃貸借）</caption><text>第十一条　第八条から第十条までの規定は、係留場所の賃貸借について準用する。</text></Article>
<Article num="12"><caption>（保管者の義務）</caption><text>第十二条　報酬を受けて舟を保管する者は、善良な管理者の注意をもって保管しなければならない。</text></Article>
<Article num="13"><caption>（無報酬の保管者）</caption><text>第十三条　前条の規定にかかわらず、無報酬の保管者は、自己の財産に対するのと同一の注意をもって保管すれば足りる。</text></Article>
<Article num="14"><caption>（留置）</caption><text>第十四条　船大工は、修理の代金の支払を受けるまで、修理した舟を留置することができる。</text></Article>
<Article num="15"><caption>（漂流物）</caption><text>第十五条　漂流物を拾得した者は、七日以内に港務所に届け出なければならない。
２　届出の後六箇月以内に所有者が現れないときは、拾得者がその所有権を取得する。</text></Article>
<Article num="16"><caption>（沈没品）</caption><text>第十六条　第十五条の規定は、運河の底から引き揚げた物について準用する。</text></Article>
<Article num="17"><caption>（衝突）</caption><text>第十七条　過失によって衝突を生じさせた者は、これによって生じた損害を賠償する責任を負う。</text></Article>
<Article num="18"><caption>（請求権の期間制限）</caption><text>第十八条　第十七条の請求権は、衝突の時から二年間行使しないときは、消滅する。</text></Article>
<Article num="19"><caption>（引き船道）</caption><text>第十九条　運河に接する土地の所有者は、洪水の場合を除き、引き船道の通行を妨げてはならない。</text></Article>
<Article num="20"><caption>（救助）</caption><text>第二十条　遭難した舟を救助した者は、その所有者に報酬を請求することができる。ただし、その舟の乗組員は、この限りでない。</text></Article>
</Articles>
