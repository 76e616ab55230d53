//! The words that tools are classified by. A list is lower-case words, separated by spaces.
//! Add words and their positions here, never the name of a particular tool. docs/init.md says how they are used.

use super::category::Category::{self, Destructive, Execute, Financial, Read, Write};
use super::words::{Words, word_lists, words};

pub struct ByCategory {
    read: Words,
    write: Words,
    execute: Words,
    destructive: Words,
    financial: Words,
}

impl ByCategory {
    fn lists(&self) -> [(Category, &Words); 5] {
        [
            (Read, &self.read),
            (Write, &self.write),
            (Execute, &self.execute),
            (Destructive, &self.destructive),
            (Financial, &self.financial),
        ]
    }

    pub fn of(&self, word: &str) -> Option<Category> {
        self.lists()
            .into_iter()
            .filter(|(_, words)| words.has(word))
            .map(|(category, _)| category)
            .max()
    }

    /// The word that comes first in `text`, which has no spaces to split at.
    pub fn first_in(&self, text: &str) -> Option<(Category, &str)> {
        let mut found = Vec::new();
        for (category, words) in self.lists() {
            for word in words.iter() {
                if let Some(at) = text.find(word) {
                    found.push((at, category, word));
                }
            }
        }
        let (_, category, word) = found.into_iter().min()?;
        Some((category, word))
    }
}

pub struct Phrase {
    pub category: Category,
    pub verbs: Words,
    pub objects: Words,
}

pub struct Setting {
    pub category: Category,
    pub near: Words,
    pub words: Words,
}

pub struct Vocabulary {
    pub verbs: ByCategory,
    pub noun_verbs: ByCategory,
    pub nouns: ByCategory,
    pub phrases: &'static [Phrase],
    pub settings: &'static [Setting],
    pub unspaced: ByCategory,
    pub words: Grammar,
    pub exposure: Exposure,
    pub arguments: Arguments,
}

#[rustfmt::skip]
pub static VOCABULARY: Vocabulary = Vocabulary {
    // Verbs that are nearly always the action, wherever they stand in a name.
    verbs: ByCategory {
        read: words!("get read fetch retrieve describe show find lookup inspect browse discover explain analyze
            analyse validate verify compare calculate compute estimate summarize summarise detect identify suggest
            recommend translate convert parse decode encode decompile disassemble extract is has can exists enumerate
            obtain locate poll peek observe predict classify assess diagnose decompose explore visualize view whoami ls
            cat grep echo ping think recall ask preview mget hget hgetall lrange smembers zrange ttl llen hkeys xrange
            xread decrypt reveal autocomplete geocode examine determine interpret"),
        write: words!("create add update write edit modify insert upsert put patch append prepend save send submit
            publish upload rename move replace merge assign unassign attach detach register unregister enable disable
            activate deactivate approve reject accept decline invite subscribe unsubscribe follow unfollow unarchive
            restore generate configure setup initialize init connect disconnect reconnect unlink unlock unpin unmute
            unblock apply toggle adjust alter amend duplicate revert undo redo rebase reopen acknowledge dismiss notify
            respond react authorize authenticate login logout increment decrement incr decr mset hset lpush rpush sadd
            zadd xadd expire persist ingest enqueue remember memorize fix autofix reorder resize compress gzip unzip
            encrypt rotate renew mkdir mv cp touch chmod chown finalize complete confirm reply mark manage provision
            annotate enroll join leave unwatch promote demote customize repair refresh transition escalate snooze unstage
            unstar untag unset unshare embed vectorize rewrite overwrite reindex vacuum optimize mutate"),
        execute: words!("execute exec eval evaluate invoke launch spawn start stop restart reboot shutdown kill
            pause resume suspend abort interrupt rerun retry replay redeploy navigate click dblclick hover tap swipe press
            scroll emulate compile install reinstall upgrade migrate dispatch perform act automate sudo ssh reload
            interact delegate halt relaunch respawn recompile doubleclick rightclick keypress"),
        destructive: words!("delete del remove rm rmdir destroy purge erase wipe truncate prune uninstall
            terminate revoke cancel discard clear flush flushall flushdb reset cleanup expunge shred nuke obliterate
            teardown unpublish deprovision decommission evict forget burn hdel srem zrem lrem xdel ltrim drain void
            undeploy"),
        financial: words!("pay buy sell withdraw donate remit disburse reimburse repay borrow lend unstake
            liquidate topup rebalance redeem"),
    },
    // Words that are as often nouns. They are the action only if no clearer verb follows: `refund_get`, `list_remove_item`.
    noun_verbs: ByCategory {
        read: words!("list search query check count scan diff log audit report monitor watch trace review
            screenshot snapshot download export load open take capture render select aggregate filter measure forecast
            quote resolve lint head tail blame wait research scrape crawl match rank map sum help stat"),
        write: words!("set post record comment commit push pull fork clone copy import sync tag label link lock
            pin star mute block archive store schedule book reserve grant share change close checkout switch stage stash
            email message draft upvote vote like tweet forward index backup new make plan request sign place issue flag
            rate format release play turn dial claim bridge pop lpop rpop"),
        execute: words!("run trigger deploy test build call debug scale rollback rollout process simulate train
            boot step drag benchmark"),
        destructive: words!("drop trash clean ban kick"),
        financial: words!("refund charge transfer deposit trade swap payout purchase stake mint spend tip wire"),
    },
    // Nouns that settle a name with no verb.
    nouns: ByCategory {
        read: words!("status info information details detail history logs stats statistics metrics summary
            overview health help docs documentation instructions usage balance metadata schema tree version versions
            results events analytics insights guide calculator random news weather trends ranking rankings recommendations
            prices"),
        execute: words!("shell bash sh zsh powershell terminal cmd command cli javascript js python sql repl
            script interpreter keyboard mouse applescript osascript executor"),
        // Every category must be listed, even with no words.
        write: words!(""),
        destructive: words!(""),
        financial: words!(""),
    },
    // A verb whose object changes its meaning. The object must be the head of the name: `create_refund`, not `create_refund_note`.
    phrases: &[
        Phrase {
            category: Financial,
            verbs: words!("create make send submit issue process execute initiate start place request approve
                confirm capture finalize complete authorize release post add schedule perform trigger run settle new retry"),
            objects: words!("payment payout refund charge transfer withdrawal deposit trade swap purchase
                money funds cash wire remittance disbursement reimbursement donation tip bet wager escrow loan payroll eth btc
                usdc usdt sol crypto coin ether bitcoin sats lamports dollars"),
        },
        Phrase { category: Financial, verbs: words!("create place submit execute capture fill"), objects: words!("order bid") },
        Phrase { category: Financial, verbs: words!("create send finalize issue settle"), objects: words!("invoice bill") },
        Phrase { category: Financial, verbs: words!("send settle broadcast bridge"), objects: words!("token transaction tx nft asset") },
        Phrase { category: Financial, verbs: words!("approve"), objects: words!("token allowance spending") },
        Phrase { category: Execute, verbs: words!("write"), objects: words!("contract terminal process") },
        Phrase { category: Execute, verbs: words!("make send"), objects: words!("keypress hotkey shortcut") },
        Phrase { category: Execute, verbs: words!("move"), objects: words!("mouse") },
        Phrase { category: Read, verbs: words!("generate"), objects: words!("random uuid") },
        Phrase { category: Financial, verbs: words!("open close"), objects: words!("position") },
        Phrase { category: Financial, verbs: words!("add remove claim"), objects: words!("liquidity collateral reward") },
        Phrase {
            category: Execute,
            verbs: words!("send write submit issue post"),
            objects: words!("command cmd keys keystroke signal stdin input sql cypher query"),
        },
        Phrase { category: Execute, verbs: words!("create submit"), objects: words!("execution run deployment job") },
        Phrase { category: Execute, verbs: words!("apply"), objects: words!("migration manifest") },
        Phrase { category: Execute, verbs: words!("forward"), objects: words!("port") },
        Phrase { category: Execute, verbs: words!("open close"), objects: words!("app application browser terminal shell tunnel") },
        Phrase { category: Destructive, verbs: words!("push"), objects: words!("force") },
        Phrase { category: Destructive, verbs: words!("format"), objects: words!("disk drive volume partition") },
        Phrase {
            category: Write,
            verbs: words!("open resolve report"),
            objects: words!("bug issue ticket request pr incident thread comment conflict dispute account
                alert"),
        },
        Phrase { category: Write, verbs: words!("log load"), objects: words!("time work activity event hours expense meal data message") },
        Phrase {
            category: Write,
            verbs: words!("transfer swap"),
            objects: words!("issue ticket repository repo ownership file call conversation domain playback app
                project team ticket chat"),
        },
        Phrase {
            category: Write,
            verbs: words!("remove clear"),
            objects: words!("label reaction assignee reviewer watcher breakpoint selection filter"),
        },
        Phrase { category: Read, verbs: words!("post"), objects: words!("search") },
    ],
    // Words that mean something else beside one of the `near` words, wherever that stands.
    settings: &[
        Setting {
            category: Execute,
            near: words!("browser playwright puppeteer selenium chrome page mouse keyboard desktop drag
                android ios simulator computer"),
            words: words!("type fill drop drag select close handle key goto focus highlight uncheck"),
        },
        Setting { category: Execute, near: words!("kubectl terraform tf pulumi helm ansible compose"), words: words!("apply up") },
        Setting { category: Execute, near: words!("kubectl pod container"), words: words!("create") },
        Setting { category: Execute, near: words!("sql cypher"), words: words!("query") },
        Setting { category: Execute, near: words!("text keys"), words: words!("type") },
        Setting { category: Financial, near: words!("wallet account escrow"), words: words!("fund") },
        Setting { category: Financial, near: words!("up"), words: words!("top") },
        Setting { category: Destructive, near: words!("trash bin bucket"), words: words!("empty") },
        Setting { category: Destructive, near: words!("file"), words: words!("unlink") },
        Setting { category: Destructive, near: words!("compose pulumi stack"), words: words!("down") },
    ],
    // Chinese verbs, looked for in a description when nothing else names an action.
    unspaced: ByCategory {
        read: words!("获取 查询 搜索 检索 查看 读取 列出 查找 计算 分析"),
        write: words!("创建 新建 添加 新增 更新 修改 编辑 设置 发送 上传 保存 写入 发布"),
        execute: words!("执行 运行 启动 停止 重启 部署"),
        destructive: words!("删除 清空 销毁 移除"),
        financial: words!("支付 转账 退款 下单"),
    },
    words: GRAMMAR,
    exposure: EXPOSURE,
    arguments: ARGUMENTS,
};

word_lists! {
    pub const GRAMMAR: Grammar {
        /// Join two actions, of which the riskier counts: `find_and_delete`.
        conjunctions: "and or then",
        /// End the head of a name: `send_payment_to_vendor`.
        prepositions: "to for from with by in on of via at as into",
        /// May follow a head without replacing it: `create_payment_intent`.
        suffixes: "intent link request batch tool v",
        /// After a noun-verb they make it a noun: `build_status`.
        readers: "list status info history details logs count stats summary results search quote quotes",
        /// So do these verbs: `refund_get`.
        getters: "get read fetch retrieve describe show find lookup inspect view",
        /// Noun-verbs that stay verbs whatever follows: `set_status`.
        leading: "set change make close drop clean sync import copy store place",
        /// Reads that may instead name what is acted on, if a riskier verb ends the name: `view_delete`.
        subjects: "read lookup view",
        /// Verbs that no server is named after. Any other may be a prefix: `fetch_run_script`.
        never_prefixes: "get list read show find describe is has can check count validate verify estimate calculate
            compute preview explain create add update set edit modify write generate configure enable disable delete
            remove",
        /// Noun-verbs that are surely the action when they open a name.
        plain_openers: "list search count check set run push drop refund",
        /// After a prefix, these objects show that a noun-verb is the action: `fetch_run_script`, but `fetch_build_artifact`.
        targets: "script command cmd code shell sql query test job task function tool workflow pipeline app service
            funds money payment card customer order token",
        /// A name that ends in one of these is about a thing, even with a verb before it: `fetch_start_time`.
        attributes: "time date point position url link template config settings options policy reason rate fee cost
            id notes",
        /// In a description, these are too loose to overrule a name: "Remove a user from a team".
        loose: "generate remove clear reset cancel revoke discard clean drop trash",
        /// Actions of a pointer on a screen.
        gestures: "hover click dblclick doubleclick rightclick tap swipe scroll drag",
        /// After a verb in one run of letters, these make another word of it, not an object: `installation`.
        endings: "ation ment able ible ing ness ion ator er ed",
        /// Skipped at the start of a description: "Use this tool to delete…".
        openers: "use this tool to a the will allows lets you it for that which can used helps",
        /// Open a description of a read, and occur in no name.
        describers: "return display provide output give",
        /// In a description, these say that a query changes nothing.
        harmless: "select readonly",
    }
}

word_lists! {
    /// Tools whose job is to hand out secrets.
    pub const EXPOSURE: Exposure {
        verbs: "get read fetch retrieve show reveal dump print export",
        /// The last word of the name, or its last two run together.
        secrets: "secret credential password passphrase mnemonic apikey privatekey secretkey accesskey accesstoken
            authtoken seedphrase",
        environment: "env environ printenv getenv envvar envvariable environmentvar environmentvariable",
        /// In a description, these suggest that the values are held back.
        withheld: "masked redacted metadata names without not never excluding",
    }
}

word_lists! {
    /// The names of arguments, by their last word.
    pub const ARGUMENTS: Arguments {
        code: "command commands cmd script code sql cypher javascript js snippet statement shell",
        /// These hold code only where the tool or the argument is described with one of the `languages`.
        maybe_code: "query expression function source input program",
        languages: "sql select cypher graphql javascript python shell bash mutation sparql",
        /// `country_code` is no code.
        not_code: "country zip postal status error currency language lang promo coupon discount area exit
            verification auth color region invite access tax locale iso airport product reason mfa otp",
        /// What these hold decides what the tool does.
        requests: "pipeline request raw",
        action: "action operation op method mode subcommand",
        url: "url urls uri host hostname endpoint domain webhook href",
        markup: "html template svg css",
        secret: "password passwd passphrase secret secrets credential credentials token cookie cookies
            authorization apikey privatekey accesskey secretkey signingkey encryptionkey masterkey accountkey
            subscriptionkey connectionstring seedphrase",
        /// `page_token` is no secret.
        not_secret: "page next continuation pagination sync max from to base quote input output",
        /// Redaction also takes keys that end in these words, or run together into these endings, as `PGPASSWORD` does.
        secret_key: "auth bearer jwt pwd pass passcode mnemonic dsn pat",
        secret_ending: "password passwd passphrase secret apikey apitoken accesstoken authtoken refreshtoken",
        /// These may follow a secret's name: `password_hash`.
        secret_suffix: "value plain header hash confirmation",
        /// These say where on a screen a gesture lands, and how.
        pointer: "element target ref selector uid id index x y coordinate coordinates button modifiers click count
            direction amount distance duration",
        /// These say how long to wait, not what runs.
        timing: "timeout delay wait",
        bulk: "bulk batch all many multiple mass",
        amount: "amount total price value sum cost quantity qty cents usd budget fee",
        not_amount: "id retry retries attempt page offset timeout second minute hour day age priority version",
    }
}

#[cfg(test)]
mod tests {
    use foldhash::HashSet;

    use super::*;
    use crate::risk::words::split;

    #[test]
    fn each_verb_is_one_word_with_one_meaning() {
        let mut seen = HashSet::default();
        for verbs in [&VOCABULARY.verbs, &VOCABULARY.noun_verbs] {
            for word in verbs
                .lists()
                .into_iter()
                .flat_map(|(_, words)| words.iter())
            {
                assert!(seen.insert(word), "`{word}` is in two lists");
                assert_eq!(split(word), [word]);
                assert!(verbs.of(word).is_some());
                assert_eq!(verbs.of(&format!("{word}_")), None);
            }
        }
    }
}
